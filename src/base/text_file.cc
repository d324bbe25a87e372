#include "base/text_file.h"

#include <unicode/ucnv.h>
#include <unicode/unistr.h>

#include "base/text.h"

namespace blastcell {

static_assert(U_CHARSET_IS_UTF8 == 1, "ICU must read a text without a BOM as UTF-8");

Expected<std::string> NormalizeText(std::string_view bytes) {
  if (bytes.empty()) return "";
  if (bytes.size() > INT32_MAX / 8) return Fail(Fault::kBadInput, "the text is too long");
  const auto size = static_cast<int32_t>(bytes.size());
  UErrorCode status = U_ZERO_ERROR;
  int32_t bom = 0;
  const icu::LocalUConverterPointer converter(
      ucnv_open(ucnv_detectUnicodeSignature(bytes.data(), size, &bom, &status), &status));
  // A byte that belongs to no character becomes \xNN, which in a YARA string is that same byte.
  ucnv_setToUCallBack(converter.getAlias(), UCNV_TO_U_CALLBACK_ESCAPE, UCNV_ESCAPE_C, nullptr,
                      nullptr, &status);
  const icu::UnicodeString text(bytes.data() + bom, size - bom, converter.getAlias(), status);
  if (U_FAILURE(status)) return Fail(Fault::kBadInput, "it is no text: ", u_errorName(status));
  std::string utf8;
  return ReplaceAll(ReplaceAll(text.toUTF8String(utf8), "\r\n", "\n"), "\r", "\n");
}

}  // namespace blastcell
