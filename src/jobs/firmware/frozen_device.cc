#include "jobs/firmware/frozen_device.h"

#include <algorithm>

#include "base/text.h"
#include "jobs/firmware/pattern.h"
#include "jobs/firmware/step.h"

namespace blastcell::firmware {
namespace {

constexpr size_t kMaxKeptBytes = 64 << 10;  // Of a value from a set-up step.

Response ResponseOf(device::Answer::Kind kind) {
  switch (kind) {
    case device::Answer::Kind::kRefused:
      return Response::kRefused;
    case device::Answer::Kind::kSilent:
      return Response::kSilent;
    case device::Answer::Kind::kClosed:
      return Response::kClosed;
    case device::Answer::Kind::kAnswered:
      return Response::kAnswered;
    default:
      return Response::kUnreachable;
  }
}

// Adds what a set-up step keeps of its answer, or says why it cannot.
std::string Keep(const Case& step, const CaseEvidence& answer, std::vector<device::Pair>& kept) {
  for (const auto& [name, pattern] : step.keep) {
    const auto value = Search(pattern, Cat(answer.head, "\n", answer.body));
    if (!value) return "nothing matches " + pattern;
    if (value->size() > kMaxKeptBytes) {
      return Cat("`", name, "` is past the limit of ", FormatSize(kMaxKeptBytes));
    }
    kept.insert(kept.begin(), {name, *value});
  }
  return "";
}

}  // namespace

CaseEvidence EvidenceIn(const device::Answer& answer) {
  CaseEvidence evidence = {.response = ResponseOf(answer.kind),
                           .head = answer.head,
                           .body = answer.body,
                           .file_exists = answer.file_exists,
                           .alive = answer.alive,
                           .stopped_listening = answer.stopped_listening,
                           .crashes = CrashesOf(answer.crashes)};
  if (answer.status >= 0) evidence.status = answer.status;
  return evidence;
}

FrozenDevice FrozenDevice::Of(const Booted& booted, const Settings& settings) {
  FrozenDevice frozen = {.lan_address = booted.watch.lan().address, .network = settings.network};
  for (const Service& service : booted.services) {
    if (service.tls.value_or(false)) frozen.tls_ports.push_back(service.port);
  }
  return frozen;
}

Expected<device::Step> FrozenDevice::StepOf(const Case& one) const {
  device::Step step = TRY(StepFor(one, kept, one.from_wan ? network::kGuestAddress : lan_address));
  step.tls =
      one.tls.value_or(one.kind == CaseKind::kHttp && std::ranges::count(tls_ports, one.port) != 0);
  return step;
}

Expected<std::string> SetUp(const Booted& booted, const CaseFile& file, FrozenDevice& frozen) {
  for (const Case& step : file.setup) {
    const auto made = frozen.StepOf(step);
    if (!made) return made.error().message;
    const device::Answer answer = TRY(Perform(*booted.guest, *made));
    const CaseOutcome outcome = JudgeCase(step, EvidenceIn(answer));
    const std::string failure = outcome.result == CaseResult::kPassed
                                    ? Keep(step, outcome.evidence, frozen.kept)
                                    : outcome.reason;
    if (!failure.empty()) return Cat(step.name, ": ", failure);
  }
  return "";
}

}  // namespace blastcell::firmware
