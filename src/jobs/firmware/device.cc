#include "jobs/firmware/device.h"

#include <fcntl.h>

#include "base/text.h"
#include "base/wire.h"
#include "engine/sandbox/guest.h"

namespace blastcell::firmware {
namespace {

constexpr size_t kMaxReplyBytes = 2 * device::kMaxBodyBytes;
// The stand-in (guest/firmware/device) stops its lists at the same lengths.
constexpr size_t kMaxItems = 200;
constexpr size_t kMaxCrashes = 100;
constexpr size_t kMaxNvramKeys = 1000;
constexpr Millis kPatience = 60s;

Expected<std::string> Call(sandbox::Sandbox& guest, const char* name, const std::string& message,
                           Millis extra = {}) {
  const sandbox::Command command = {
      .argv = {device::kProgram, name},
      .timeout_ms = static_cast<uint64_t>((kPatience + extra).count())};
  sandbox::Result result = TRY(RunCommand(guest, command, kMaxReplyBytes, message));
  const int status = sandbox::ExitStatus(result.ending);
  if (status == 0 && !result.cut) return std::move(result.out);
  const bool late = result.ending.kind == sandbox::Ending::Kind::kTimedOut;
  return Fail(late ? Fault::kTimeout : Fault::kLab, "the stand-in's `", name,
              "` ended with status ", status, ": ", Printable(Trim(result.err).substr(0, 300)));
}

Status Tell(sandbox::Sandbox& guest, const char* name, const auto& message, Millis extra = {}) {
  TRY(Call(guest, name, wire::Encode(message), extra));
  return {};
}

void Bound(size_t limit, auto&... lists) { (lists.resize(std::min(lists.size(), limit)), ...); }

Status Extract(sandbox::Sandbox& guest, const char* command, const Path& archive) {
  const Fd file = TRY(OpenFile(archive, O_RDONLY));
  sandbox::Stream stream =
      TRY(StartCommand(guest, {.argv = {device::kProgram, command}, .with_input = true}));
  const Deadline deadline = After(30min);
  // If this fails, the command's ending says why.
  (void)Pump(SourceFrom(file.get()), [&](std::string_view bytes) {
    return stream.Write(bytes, deadline);
  }).and_then([&](uint64_t) { return stream.CloseWrite(); });
  std::string errors;
  for (;;) {
    const sandbox::Stream::Event event = TRY(stream.Read(deadline));
    errors = (errors + event.bytes).substr(0, 300);
    if (event.kind != sandbox::Stream::Event::Kind::kEnd) continue;
    if (sandbox::ExitStatus(event.ending) == 0) return {};
    return Fail(Fault::kLab, "cannot copy the tree to the stand-in: ", Printable(Trim(errors)));
  }
}

}  // namespace

Status LoadDevice(sandbox::Sandbox& guest, const Path& root, const Path& board) {
  TRY(Extract(guest, "extract", root));
  return Extract(guest, "extract-board", board);
}

Status StartDevice(sandbox::Sandbox& guest, const device::Plan& plan) {
  return Tell(guest, "start", plan, 10min);
}

Expected<device::Survey> Look(sandbox::Sandbox& guest, bool closely) {
  const std::string reply = TRY(Call(guest, closely ? "survey" : "glance", ""));
  device::Survey survey = TRY(wire::Decode<device::Survey>(reply));
  Bound(kMaxItems, survey.interfaces, survey.listeners, survey.interventions, survey.wants,
        survey.processes);
  Bound(kMaxCrashes, survey.crashes);
  Bound(kMaxNvramKeys, survey.unknown_nvram);
  return survey;
}

std::vector<std::string> CutsOf(const device::Survey& survey) {
  std::vector<std::string> cuts;
  const auto check = [&](size_t count, size_t limit, const char* what) {
    if (count >= limit) cuts.push_back(Cat("only the first ", limit, ' ', what, " are listed"));
  };
  check(survey.interfaces.size(), kMaxItems, "interfaces");
  check(survey.listeners.size(), kMaxItems, "listening sockets");
  check(survey.interventions.size(), kMaxItems, "interventions");
  check(survey.crashes.size(), kMaxCrashes, "crashes");
  check(survey.unknown_nvram.size(), kMaxNvramKeys, "unknown NVRAM keys");
  return cuts;
}

Status Attach(sandbox::Sandbox& guest, const device::Interface& lan) {
  return Tell(guest, "attach", lan);
}

Status Configure(sandbox::Sandbox& guest, const device::Interface& lan) {
  return Tell(guest, "configure", lan);
}

Expected<device::Answer> Perform(sandbox::Sandbox& guest, const device::Step& step) {
  const std::string reply = TRY(Call(guest, "step", wire::Encode(step), Millis(step.timeout_ms)));
  device::Answer answer = TRY(wire::Decode<device::Answer>(reply));
  Bound(kMaxCrashes, answer.crashes);
  return answer;
}

Expected<std::vector<std::string>> WordsOn(sandbox::Sandbox& guest, const device::Listener& port) {
  const std::string reply = TRY(Call(guest, "words", wire::Encode(port), 5min));
  std::vector<std::string> words = TRY(wire::Decode<device::Words>(reply)).words;
  Bound(device::kMaxWords, words);
  std::erase_if(words, [](const std::string& word) { return word.size() > device::kMaxWordBytes; });
  return words;
}

Status HandOver(sandbox::Sandbox& guest, const device::Interface& lan) {
  return Tell(guest, "hand-over", lan);
}

device::Step HttpGet(const std::string& address, uint16_t port, const std::string& path) {
  return {device::Step::Kind::kHttp, address, port,
          Cat("GET ", path, " HTTP/1.0\r\nHost: ", address, "\r\nUser-Agent: Mozilla/5.0\r\n\r\n"),
          20000};
}

device::Step Until(Deadline deadline, device::Step step) {
  const int64_t left = std::max<int64_t>((deadline - Now()) / 1ms, 1000);
  step.timeout_ms = static_cast<uint32_t>(std::min<int64_t>(step.timeout_ms, left));
  return step;
}

std::vector<Crash> CrashesOf(const std::vector<device::Crash>& crashes) {
  std::vector<Crash> list;
  list.reserve(crashes.size());
  for (const device::Crash& crash : crashes) {
    Crash& one = list.emplace_back(Crash{ValidUtf8(crash.process.substr(0, 64)), crash.signal});
    if (!crash.place.empty()) one.place = Printable(crash.place.substr(0, 300));
    if (!crash.registers.empty()) one.registers = Printable(crash.registers.substr(0, 2200), true);
  }
  return list;
}

std::string ConsoleOf(const sandbox::Sandbox& guest) {
  uint64_t from = 0;
  const std::string kept = guest.Console(from);
  if (from <= kept.size()) return kept;
  return Cat("[the first ", FormatSize(from - kept.size()), " were cut]\n", kept);
}

}  // namespace blastcell::firmware
