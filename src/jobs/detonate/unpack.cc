#include "jobs/detonate/unpack.h"

#include <unistd.h>

#include <algorithm>
#include <set>

#include "base/hash.h"
#include "base/json.h"
#include "base/text.h"
#include "engine/sandbox/guest.h"
#include "report/evidence.h"

namespace blastcell::detonate {
namespace {

// guest/templates/unpack/unpack.py has the same limits, and explains them to the user.
constexpr size_t kMaxFiles = 500;
constexpr size_t kMaxDepth = 32;
constexpr size_t kMaxProblems = 20;
constexpr size_t kMaxListingBytes = 4 << 20;
constexpr Millis kPatience = 10min;

// A relative path that stays inside its folder and collides with no earlier one.
std::string SafePath(std::string_view given, std::set<std::string>& taken) {
  std::vector<std::string> parts = Split(given.substr(0, 2000), '/');
  std::erase_if(
      parts, [](const std::string& part) { return part.empty() || part == "." || part == ".."; });
  if (parts.size() > kMaxDepth) parts.erase(parts.begin(), parts.end() - kMaxDepth);
  if (parts.empty()) parts.emplace_back();
  std::string path;
  for (size_t i = 0; i < parts.size(); ++i) {
    const bool last = i + 1 == parts.size();
    std::string name = FileName(parts[i]);
    for (int n = 2; taken.contains(path + name) || (last && taken.contains(path + name + '/'));
         ++n) {
      name = FileName(Cat(parts[i], '-', n));
    }
    path += last ? name : name + '/';
    taken.insert(path);
  }
  return path;
}

// Nothing if the job is to finish first.
Expected<std::optional<sandbox::Result>> RunUnlessEnded(const jobs::Context& context,
                                                        sandbox::Sandbox& guest,
                                                        const sandbox::Command& command) {
  using Kind = sandbox::Stream::Event::Kind;
  sandbox::Stream stream = TRY(sandbox::StartCommand(guest, command));
  const Deadline deadline = After(Millis(command.timeout_ms) + sandbox::kAgentPatience);
  sandbox::Result result;
  while (context.request() == model::Request::kNone) {
    if (Now() > deadline) return Fail(Fault::kGuestLost, "the unpacking guest stopped answering");
    const auto event = stream.Read(After(250ms));
    if (!event && event.error().fault == Fault::kTimeout) continue;
    if (!event) return Failure(event.error());
    if (event->kind == Kind::kEnd) {
      result.ending = event->ending;
      return result;
    }
    std::string& kept = event->kind == Kind::kOut ? result.out : result.err;
    kept.append(event->bytes, 0, kMaxListingBytes - kept.size());
  }
  if (context.request() == model::Request::kFinish) return std::nullopt;
  return Fail(Fault::kConflict, "the job was cancelled");
}

}  // namespace

Expected<Unpacked> Unpack(jobs::Context& context, const Sample& container, const Options& options) {
  const sandbox::SnapshotPtr from = TRY(context.catalog.Resolve("unpack", context.progress));
  context.progress("unpacking it in a guest");
  sandbox::Options settings{.ttl = 3 * kPatience,
                            .metadata = {{"job", context.id}},
                            .network = {.mode = "none"},
                            .patience = kPatience,
                            .progress = context.progress};
  const sandbox::ScopedSandbox guest(context.lab, TRY(context.lab.Create(from, settings)));
  lseek(container.runnable.get(), 0, SEEK_SET);
  TRY(sandbox::PutFile(*guest, {"/var/tmp/input"}, SourceFrom(container.runnable.get())));
  sandbox::Command command{.argv = {"python3", "/opt/unpack.py", "/var/tmp/input",
                                    container.identity.type, container.name},
                           .user = "user",
                           .timeout_ms = kPatience.count()};
  command.argv.insert(command.argv.end(), options.passwords.begin(), options.passwords.end());
  const std::optional<sandbox::Result> ran = TRY(RunUnlessEnded(context, *guest, command));
  if (!ran) return Unpacked{.finished_early = true};
  const sandbox::Result& result = *ran;
  const auto listing = ParseJson(result.out);
  if (sandbox::ExitStatus(result.ending) != 0 || !listing) {
    return Fail(
        Fault::kLab, "unpacking ended with status ", sandbox::ExitStatus(result.ending), ": ",
        Printable(result.err.substr(result.err.size() - std::min<size_t>(result.err.size(), 300))));
  }

  Unpacked unpacked{.problems = Texts(*listing, "problems")};
  if (const size_t count = unpacked.problems.size(); count > kMaxProblems) {
    unpacked.problems.resize(kMaxProblems);
    unpacked.problems.push_back(Cat("unpacking met ", count - kMaxProblems, " more problems"));
  }
  report::EvidenceWriter writer(context.work, {kMaxSampleBytes, 2 * kMaxSampleBytes, kMaxFiles});
  std::set<std::string> taken;
  for (const Json& entry : Member(*listing, "files")) {
    if (unpacked.files.size() == kMaxFiles)
      return Fail(Fault::kLab, "unpacking gave too many files");
    const report::StoredFile stored = TRY(writer.Add([&](const Sink& sink) {
      return sandbox::GetFile(*guest, Text(entry, "file"), sink, kMaxSampleBytes).map([](auto) {});
    }));
    const std::string path = SafePath(FromBase64(Text(entry, "path")).value_or(""), taken);
    unpacked.files.push_back({path, writer.PathOf(stored), stored.sha256});
  }
  return unpacked;
}

}  // namespace blastcell::detonate
