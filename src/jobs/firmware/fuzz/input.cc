#include "jobs/firmware/fuzz/input.h"

#include "base/text.h"

namespace blastcell::firmware {
namespace {

std::string PercentEncoded(std::string_view bytes, std::string_view also) {
  const bool is_text = ValidUtf8(bytes) == bytes;
  std::string text;
  for (const char byte : bytes) {
    const bool is_high = static_cast<unsigned char>(byte) >= 0x80;
    if ((is_high && !is_text) || also.find(byte) != std::string_view::npos) {
      text += '%' + Hex({&byte, 1});
    } else {
      text += byte;
    }
  }
  return text;
}

std::string_view TakeLine(std::string_view& rest) {
  const std::string_view line = rest.substr(0, rest.find('\n'));
  rest.remove_prefix(std::min(line.size() + 1, rest.size()));
  return line;
}

}  // namespace

bool CanBeFuzzed(const Case& one) { return one.kind != CaseKind::kCommand && !one.mutation; }

std::string InputOf(const Case& one) {
  if (one.kind != CaseKind::kHttp) return one.request;
  std::string input = one.request.substr(one.request.find(' ') + 1) + '\n';
  for (const device::Pair& header : one.headers) input += header.value + '\n';
  return input + one.body;
}

Case WithInput(Case one, std::string_view input) {
  one.expect = {};
  if (one.kind != CaseKind::kHttp) {
    one.request = input;
    return one;
  }
  one.request.resize(one.request.find(' ') + 1);
  one.request += PercentEncoded(TakeLine(input), {" \r\0", 3});
  for (device::Pair& header : one.headers) header.value = PercentEncoded(TakeLine(input), "\r");
  one.body = PercentEncoded(input, Trim(input).empty() ? input : "");  // A case's is never blank.
  return one;
}

}  // namespace blastcell::firmware
