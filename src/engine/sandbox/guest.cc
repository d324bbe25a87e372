#include "engine/sandbox/guest.h"

#include <algorithm>
#include <thread>

#include "base/wire.h"
#include "protocol/frames.h"

namespace blastcell::sandbox {
namespace {

using Kind = Stream::Event::Kind;

constexpr size_t kMaxAnswer = 64 << 20;

// Our deadline passed while the agent owed us something.
Error AsLoss(Error error) {
  if (error.fault == Fault::kTimeout) error.fault = Fault::kGuestLost;
  return error;
}

// As Stream::Read, but the time for which the sandbox is paused does not count.
Expected<Stream::Event> ReadOwed(Sandbox& sandbox, Stream& stream, Deadline& deadline) {
  for (;;) {
    auto event = stream.Read(deadline == kNever ? kNever : std::min(deadline, After(1s)));
    if (event || event.error().fault != Fault::kTimeout) return event;
    if (sandbox.Describe().state == State::kPaused) deadline += 1s;
    if (Now() >= deadline) return event.map_error(AsLoss);
  }
}

Expected<uint64_t> Drain(Sandbox& sandbox, Stream& stream, const Sink& sink, uint64_t limit,
                         Millis patience = kAgentPatience) {
  // An agent that trickles bytes is as lost as a silent one.
  constexpr uint64_t kSlowestBytesPerMilli = 16;
  Deadline deadline = After(patience);
  for (uint64_t total = 0;;) {
    const Stream::Event event = TRY(ReadOwed(sandbox, stream, deadline));
    if (event.kind == Kind::kEnd) return total;
    total += event.bytes.size();
    if (total > limit) return Fail(Fault::kBadInput, "larger than the limit of ", limit, " bytes");
    const Deadline before = Now();
    TRY(sink(event.bytes));
    deadline = std::min(After(patience), deadline + (Now() - before) +
                                             Millis(event.bytes.size() / kSlowestBytesPerMilli));
  }
}

Sink AppendTo(std::string& text) {
  return [&text](std::string_view bytes) -> Status {
    text += bytes;
    return {};
  };
}

Expected<Stream> OpenFileStream(Sandbox& sandbox, uint8_t type,
                                const protocol::FileRequest& request) {
  if (!request.path.starts_with('/') || request.path.size() >= 4096 ||
      request.path.find('\0') != std::string::npos) {
    return Fail(Fault::kBadInput,
                "a guest path starts with a slash, and has under 4096 bytes and no zero byte");
  }
  return sandbox.Open(type, wire::Encode(request));
}

Expected<std::string> Ask(Sandbox& sandbox, uint8_t type, const std::string& path,
                          Millis patience = kAgentPatience) {
  Stream stream = TRY(OpenFileStream(sandbox, type, {path}));
  std::string answer;
  TRY(Drain(sandbox, stream, AppendTo(answer), kMaxAnswer, patience));
  return answer;
}

// For streams on which the agent's first event, a byte of kErrorData, says that it has begun.
Expected<Stream> OpenAndAwait(Sandbox& sandbox, uint8_t request, std::string_view message) {
  Stream stream = TRY(sandbox.Open(request, message));
  Deadline deadline = After(kAgentPatience);
  if (TRY(ReadOwed(sandbox, stream, deadline)).kind != Kind::kErr) {
    return Fail(Fault::kGuestLost, "the agent spoke out of turn");
  }
  return stream;
}

}  // namespace

int ExitStatus(const Ending& ending) {
  switch (ending.kind) {
    case Ending::Kind::kExited:
      return ending.code;
    case Ending::Kind::kSignaled:
      return 128 + (ending.code & 127);
    case Ending::Kind::kTimedOut:
      return 124;
    default:
      return ending.code == ENOENT ? 127 : 126;
  }
}

Command Shell(std::string script, Millis timeout) {
  return {.argv = {"bash", "-c", std::move(script)},
          .timeout_ms = static_cast<uint64_t>(timeout.count())};
}

Expected<Stream> StartCommand(Sandbox& sandbox, Command command) {
  const auto has_zero = [](const std::string& text) {
    return text.find('\0') != std::string::npos;
  };
  if (command.argv.empty()) return Fail(Fault::kBadInput, "the command is empty");
  if (std::ranges::any_of(command.argv, has_zero) || std::ranges::any_of(command.env, has_zero) ||
      has_zero(command.cwd)) {
    return Fail(Fault::kBadInput, "a command cannot hold a zero byte");
  }
  if (command.timeout_ms > static_cast<uint64_t>(kMaxTtl.count())) {
    return Fail(Fault::kBadInput, "a timeout is at most 30 days");
  }
  const std::vector<std::string> inherited = sandbox.Describe().lineage.env;
  command.env.insert(command.env.begin(), inherited.begin(), inherited.end());
  return sandbox.Open(protocol::kExec, wire::Encode(command));
}

Expected<Result> RunCommand(Sandbox& sandbox, Command command, size_t cap, std::string_view input) {
  command.with_input = !input.empty();
  const Millis timeout(command.timeout_ms);
  std::jthread feeder;
  Stream stream = TRY(StartCommand(sandbox, std::move(command)));
  Deadline deadline = timeout == 0ms ? kNever : After(timeout + kAgentPatience);
  if (!input.empty()) {
    feeder = std::jthread([&stream, input, deadline] {
      if (stream.Write(input, deadline)) (void)stream.CloseWrite();
    });
  }
  Result result;
  Expected<Stream::Event> event;
  while ((event = ReadOwed(sandbox, stream, deadline)) && event->kind != Kind::kEnd) {
    std::string& kept = event->kind == Kind::kOut ? result.out : result.err;
    result.cut = result.cut || event->bytes.size() > cap - kept.size();
    kept.append(event->bytes, 0, cap - kept.size());
    if (Now() > deadline) {
      event = Fail(Fault::kGuestLost, "the agent let a command run past its timeout");
      break;
    }
  }
  feeder = {};
  result.ending = TRY(event).ending;
  return result;
}

Expected<uint64_t> PutFile(Sandbox& sandbox, const NewFile& file, const Source& source) {
  Stream stream =
      TRY(OpenFileStream(sandbox, protocol::kPutFile, {file.path, file.mode, file.owner}));
  const uint64_t size = TRY(Pump(source, [&](std::string_view bytes) {
    return stream.Write(bytes, After(kAgentPatience)).map_error(AsLoss);
  }));
  TRY(stream.CloseWrite());
  std::string nothing;
  TRY(Drain(sandbox, stream, AppendTo(nothing), 0));
  return size;
}

Expected<uint64_t> GetFile(Sandbox& sandbox, const std::string& path, const Sink& sink,
                           uint64_t limit) {
  Stream stream = TRY(OpenFileStream(sandbox, protocol::kGetFile, {path}));
  return Drain(sandbox, stream, sink, limit);
}

Expected<std::string> GetSmallFile(Sandbox& sandbox, const std::string& path, size_t limit) {
  std::string content;
  TRY(GetFile(sandbox, path, AppendTo(content), limit));
  return content;
}

Expected<FileInfo> StatFile(Sandbox& sandbox, const std::string& path) {
  return Ask(sandbox, protocol::kStat, path).and_then(wire::Decode<FileInfo>);
}

Expected<std::vector<FileInfo>> ListFolder(Sandbox& sandbox, const std::string& path) {
  auto listing = TRY(Ask(sandbox, protocol::kList, path).and_then(wire::Decode<protocol::Listing>));
  // Callers join these names to host paths.
  const auto impossible = [](const FileInfo& entry) {
    return entry.name.empty() || entry.name == "." || entry.name == ".." ||
           entry.name.find_first_of(std::string_view("/\0", 2)) != std::string::npos;
  };
  if (listing.entries.size() > protocol::kMaxListing ||
      std::ranges::any_of(listing.entries, impossible)) {
    return Fail(Fault::kGuestLost, "the agent sent an impossible listing");
  }
  std::ranges::sort(listing.entries, {}, &FileInfo::name);
  return std::move(listing.entries);
}

Status RemovePath(Sandbox& sandbox, const std::string& path) {
  TRY(Ask(sandbox, protocol::kRemove, path));
  return {};
}

Status FlushDisk(Sandbox& sandbox, Millis patience) {
  TRY(Ask(sandbox, protocol::kFlush, "/", patience));
  return {};
}

void PrepareToStore(Sandbox& sandbox, const Path& layer_folder) {
  const Info info = sandbox.Describe();
  // A write that finds no room ends the guest. Linux lets a fifth of its memory wait to be written.
  std::error_code unknown;
  const uint64_t room_mb = std::filesystem::space(layer_folder, unknown).available >> 20;
  if (info.state != State::kRunning || room_mb < info.lineage.machine.memory_mb / 4) return;
  (void)FlushDisk(sandbox, 30s);
}

Status WarmUpShell(Sandbox& sandbox) {
  TRY(RunCommand(sandbox, Shell("echo; cat /dev/null; ls / >/dev/null", 1min), 4096));
  return {};
}

Expected<Stream> ConnectPort(Sandbox& sandbox, uint16_t port) {
  return OpenAndAwait(sandbox, protocol::kConnect, wire::Encode(protocol::Number{port}));
}

Expected<Stream> StartTrace(Sandbox& sandbox, std::string_view options) {
  return OpenAndAwait(sandbox, protocol::kTrace, options);
}

}  // namespace blastcell::sandbox
