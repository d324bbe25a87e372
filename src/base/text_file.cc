#include "base/text_file.h"

#include <unicode/ucnv.h>
#include <unicode/unistr.h>

#include <algorithm>

#include "base/text.h"

namespace blastcell {
namespace {

static_assert(U_CHARSET_IS_UTF8 == 1, "ICU must read a text without a BOM as UTF-8");

Expected<std::string> DecodeText(std::string_view bytes, bool escape_stray_bytes) {
  if (bytes.size() > INT32_MAX / 8) return Fail(Fault::kBadInput, "the text is too long");
  if (bytes.empty()) return "";
  UErrorCode status = U_ZERO_ERROR;
  int32_t bom = 0;
  const char* encoding =
      ucnv_detectUnicodeSignature(bytes.data(), static_cast<int32_t>(bytes.size()), &bom, &status);
  const icu::LocalUConverterPointer converter(ucnv_open(encoding, &status));
  ucnv_setToUCallBack(converter.getAlias(),
                      escape_stray_bytes ? UCNV_TO_U_CALLBACK_ESCAPE : UCNV_TO_U_CALLBACK_STOP,
                      escape_stray_bytes ? UCNV_ESCAPE_C : nullptr, nullptr, nullptr, &status);
  std::u16string units(bytes.size() * (escape_stray_bytes ? 4 : 1), u'\0');
  char16_t* end = units.data();
  const char* next = bytes.data() + bom;
  ucnv_toUnicode(converter.getAlias(), &end, units.data() + units.size(), &next,
                 bytes.data() + bytes.size(), nullptr, /*flush=*/1, &status);
  std::string text;
  icu::UnicodeString(0, units.data(), static_cast<int32_t>(end - units.data())).toUTF8String(text);
  text = ReplaceAll(ReplaceAll(text, "\r\n", "\n"), "\r", "\n");
  if (U_SUCCESS(status)) return text;
  return Fail(Fault::kBadInput, "line ", std::ranges::count(text, '\n') + 1, " is not valid ",
              encoding != nullptr ? encoding : "UTF-8", "; save the text as UTF-8");
}

}  // namespace

Expected<std::string> NormalizeText(std::string_view bytes) { return DecodeText(bytes, false); }

Expected<std::string> NormalizeRules(std::string_view bytes) { return DecodeText(bytes, true); }

}  // namespace blastcell
