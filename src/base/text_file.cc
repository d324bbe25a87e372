#include "base/text_file.h"

#include <unicode/ucnv.h>
#include <unicode/unistr.h>

#include "base/text.h"

namespace blastcell {
namespace {

constexpr std::string_view kUtf8Bom = "\xef\xbb\xbf";

// ICU reads the BOM. What is UTF-8 already is not converted, and so keeps any stray bytes.
Expected<std::string> ToUtf8(std::string_view bytes) {
  if (bytes.size() > INT32_MAX) return Fail(Fault::kBadInput, "the text is too long");
  const auto size = static_cast<int32_t>(bytes.size());
  UErrorCode status = U_ZERO_ERROR;
  const char* encoding = ucnv_detectUnicodeSignature(bytes.data(), size, nullptr, &status);
  if (encoding == nullptr || encoding == std::string_view("UTF-8")) return std::string(bytes);
  const icu::LocalUConverterPointer converter(ucnv_open(encoding, &status));
  ucnv_setToUCallBack(converter.getAlias(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr,
                      &status);
  const icu::UnicodeString text(bytes.data(), size, converter.getAlias(), status);
  if (U_FAILURE(status)) {
    return Fail(Fault::kBadInput, "the ", encoding, " text has a broken character");
  }
  std::string utf8;
  return text.toUTF8String(utf8);
}

}  // namespace

Expected<std::string> NormalizeText(std::string_view bytes) {
  const std::string utf8 = TRY(ToUtf8(bytes));
  std::string_view text = utf8;
  while (text.starts_with(kUtf8Bom)) text.remove_prefix(kUtf8Bom.size());
  return ReplaceAll(ReplaceAll(text, "\r\n", "\n"), "\r", "\n");
}

}  // namespace blastcell
