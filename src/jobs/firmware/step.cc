#include "jobs/firmware/step.h"

#include <algorithm>

#include "base/text.h"
#include "jobs/firmware/mutate.h"

namespace blastcell::firmware {

Expected<device::Step> StepFor(const Case& one, const std::vector<device::Pair>& kept,
                               const std::string& address) {
  size_t added = 0;
  const auto fill = [&](std::string text) -> Expected<std::string> {
    for (const auto* list : {&one.values, &kept}) {
      for (const auto& [name, value] : *list) {
        const std::string mark = Cat("{", name, "}");
        added += Occurrences(text, mark) * value.size();
        if (added > kMaxCaseFileBytes) {
          return Fail(Fault::kBadInput, "its values add more than the limit of ",
                      FormatSize(kMaxCaseFileBytes));
        }
        text = ReplaceAll(text, mark, value);
      }
    }
    return text;
  };
  std::string request = TRY(fill(one.request));
  device::Step step = {.kind = one.kind,
                       .address = address,
                       .port = one.port,
                       .payload = std::move(request),
                       .timeout_ms = static_cast<uint32_t>(one.timeout_seconds * 1000),
                       .nvram = one.nvram,
                       .file = one.expect.file,
                       .watch = true};
  if (one.kind != CaseKind::kHttp) {
    if (one.mutation) step.payload = Mutate(step.payload, *one.mutation);
    return step;
  }
  // Only one part is mutated, and the framing stays right, so that the request gets past the
  // parser.
  const size_t space = step.payload.find(' ') + 1;
  std::string target = step.payload.substr(space);
  std::string body = TRY(fill(one.body));
  if (one.mutation) {
    const bool in_body = !body.empty() && *one.mutation % 4 != 0;
    const size_t query = target.find('?') + 1;
    if (in_body) body = Mutate(body, *one.mutation);
    if (!in_body) target = target.substr(0, query) + Mutate(target.substr(query), *one.mutation);
  }
  std::vector<device::Pair> headers = one.headers;
  const auto by_default = [&](const char* name, const std::string& value) {
    const auto same = [&](const device::Pair& header) { return Lower(header.name) == Lower(name); };
    if (std::ranges::none_of(headers, same)) headers.push_back({name, value});
  };
  by_default("Host", address);
  if (!body.empty()) {
    by_default("Content-Type", "application/x-www-form-urlencoded");
    by_default("Content-Length", Cat(body.size()));
  }
  step.payload = Cat(step.payload.substr(0, space), target, " HTTP/1.0\r\n");
  for (const auto& [name, value] : headers) {
    const std::string filled = TRY(fill(value));
    step.payload += Cat(name, ": ", filled, "\r\n");
  }
  step.payload += "\r\n" + body;
  return step;
}

}  // namespace blastcell::firmware
