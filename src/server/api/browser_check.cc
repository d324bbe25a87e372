#include "server/api/browser_check.h"

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "server/api/origin.h"

namespace blastcell::api {
namespace {

constexpr std::string_view kVersion = " HTTP/1.1\r\n";  // All that browsers speak without TLS.

}  // namespace

BrowserCheck::BrowserCheck(std::vector<std::string> host_names)
    : host_names_(std::move(host_names)) {
  if (std::ranges::count(host_names_, "*") > 0) state_ = State::kOpen;
}

Expected<std::string> BrowserCheck::Feed(std::string_view bytes) {
  held_ += bytes;
  const auto head_ended = [&] {
    return headers_.ends_with("\n\r\n") || headers_.ends_with("\n\n") || headers_ == "\r\n";
  };
  for (size_t at = 0; at < bytes.size() && state_ != State::kOpen && !head_ended(); ++at) {
    Advance(bytes[at]);
  }
  if (state_ == State::kHeaders) {
    if (headers_.size() > kMaxHeadBytes) {
      return Fail(Fault::kBadInput, "the headers are larger than ", FormatSize(kMaxHeadBytes));
    }
    if (!head_ended() && !bytes.empty()) return "";
    TRY(Judge());
    state_ = State::kOpen;
  }
  return std::exchange(held_, {});
}

void BrowserCheck::Advance(char byte) {
  if (state_ == State::kHeaders) {
    headers_ += byte;
  } else if (state_ == State::kMethod && byte != ' ') {
    if (byte < '!' || byte > '~') state_ = State::kOpen;
  } else {
    state_ = State::kTarget;
    line_end_ += byte;
    if (line_end_.size() > kVersion.size()) line_end_.erase(0, 1);
    if (byte == '\n') state_ = line_end_ == kVersion ? State::kHeaders : State::kOpen;
  }
}

// Not with http::Reader: an analyst's malformed request must reach the guest as it is.
Status BrowserCheck::Judge() const {
  http::Head head;
  for (const std::string& line : Split(headers_, '\n')) {
    const size_t colon = line.find(':');
    if (colon == std::string::npos) continue;
    head.headers.emplace(Lower(line.substr(0, colon)), Trim(line.substr(colon + 1)));
  }
  if (head.headers.contains("host") && !HostIsOurs(head.Header("host"), host_names_)) {
    return Fail(Fault::kBadInput, "unknown Host; name it with `sandbox forward --host-name`");
  }
  if (!CrossOrigin(head)) return {};
  return Fail(Fault::kBadInput, "requests from other sites' pages are refused");
}

}  // namespace blastcell::api
