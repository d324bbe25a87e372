#include "base/text_file.h"

#include <unicode/ucnv.h>
#include <unicode/unistr.h>

#include "base/text.h"

namespace blastcell {
namespace {

Expected<std::string> DecodeByBom(std::string_view bytes) {
  if (bytes.size() > INT32_MAX) return Fail(Fault::kBadInput, "the text is too long");
  const auto size = static_cast<int32_t>(bytes.size());
  UErrorCode status = U_ZERO_ERROR;
  const char* encoding = ucnv_detectUnicodeSignature(bytes.data(), size, nullptr, &status);
  if (encoding == nullptr) return std::string(bytes);
  const icu::LocalUConverterPointer converter(ucnv_open(encoding, &status));
  ucnv_setToUCallBack(converter.getAlias(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr,
                      &status);
  const icu::UnicodeString text(bytes.data(), size, converter.getAlias(), status);
  if (U_FAILURE(status)) {
    return Fail(Fault::kBadInput, "the ", encoding, " text has a broken character");
  }
  int32_t start = 0;
  while (text[start] == u'\ufeff') ++start;
  std::string utf8;
  text.tempSubString(start).toUTF8String(utf8);
  return utf8;
}

}  // namespace

Expected<std::string> NormalizeText(std::string_view bytes) {
  const std::string text = TRY(DecodeByBom(bytes));
  return ReplaceAll(ReplaceAll(text, "\r\n", "\n"), "\r", "\n");
}

}  // namespace blastcell
