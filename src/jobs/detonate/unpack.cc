#include "jobs/detonate/unpack.h"

#include <unistd.h>

#include <algorithm>
#include <set>

#include "base/hash.h"
#include "base/text.h"
#include "codec/codec.h"
#include "engine/sandbox/guest.h"
#include "jobs/detonate/options.h"
#include "jobs/guest.h"
#include "report/evidence.h"

namespace blastcell::detonate {

// What guest/templates/unpack/unpack.py prints.
struct UnpackedFile {
  std::string path;  // Within the archive, in Base64.
  std::string file;  // In the guest.
};
BOOST_DESCRIBE_STRUCT(UnpackedFile, (), (path, file))

struct UnpackListing {
  std::vector<UnpackedFile> files;
  std::vector<std::string> problems;
};
BOOST_DESCRIBE_STRUCT(UnpackListing, (), (files, problems))

namespace {

// guest/templates/unpack/unpack.py has the same limits, and explains them to the user.
constexpr size_t kMaxUnpackedFiles = 500;
constexpr size_t kMaxUnpackedDepth = 32;
constexpr size_t kMaxUnpackProblems = 20;
constexpr size_t kMaxListingBytes = 4 << 20;
constexpr Millis kTimeToUnpack = 10min;

// A relative path that stays inside its folder and collides with no earlier one.
std::string SafePath(std::string_view given, std::set<std::string>& taken) {
  std::vector<std::string> parts = Split(given.substr(0, 2000), '/');
  std::erase_if(
      parts, [](const std::string& part) { return part.empty() || part == "." || part == ".."; });
  if (parts.size() > kMaxUnpackedDepth) parts.erase(parts.begin(), parts.end() - kMaxUnpackedDepth);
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
  return Fail(Fault::kCancelled, "the job was cancelled");
}

}  // namespace

Expected<Unpacked> Unpack(jobs::Context& context, const Sample& container,
                          const std::vector<std::string>& passwords) {
  const sandbox::SnapshotPtr from = TRY(context.catalog.Resolve("unpack", context.progress));
  context.progress("unpacking it in a guest");
  const jobs::Guest guest = TRY(jobs::StartGuest(context, from, {.ttl = 3 * kTimeToUnpack}));
  lseek(container.runnable.get(), 0, SEEK_SET);
  TRY(sandbox::PutFile(*guest, {"/var/tmp/input"}, SourceFrom(container.runnable.get())));
  sandbox::Command command{.argv = {"python3", "/opt/unpack.py", "/var/tmp/input",
                                    codec::WordFor(container.identity.type), container.name},
                           .user = "user",
                           .timeout_ms = kTimeToUnpack.count()};
  command.argv.insert(command.argv.end(), passwords.begin(), passwords.end());
  const std::optional<sandbox::Result> ran = TRY(RunUnlessEnded(context, *guest, command));
  if (!ran) return Unpacked{.finished_early = true};
  const sandbox::Result& result = *ran;
  const auto listing = codec::Decode<UnpackListing>(result.out, "the listing");
  if (sandbox::ExitStatus(result.ending) != 0 || !listing) {
    return Fail(
        Fault::kLab, "unpacking ended with status ", sandbox::ExitStatus(result.ending), ": ",
        Printable(result.err.substr(result.err.size() - std::min<size_t>(result.err.size(), 300))));
  }

  Unpacked unpacked{.problems = listing->problems};
  if (const size_t count = unpacked.problems.size(); count > kMaxUnpackProblems) {
    unpacked.problems.resize(kMaxUnpackProblems);
    unpacked.problems.push_back(
        Cat("unpacking met ", count - kMaxUnpackProblems, " more problems"));
  }
  report::EvidenceWriter writer(context.work,
                                {kMaxSampleBytes, 2 * kMaxSampleBytes, kMaxUnpackedFiles});
  std::set<std::string> taken;
  for (const UnpackedFile& entry : listing->files) {
    if (unpacked.files.size() == kMaxUnpackedFiles)
      return Fail(Fault::kLab, "unpacking gave too many files");
    const report::StoredFile stored = TRY(writer.Add([&](const Sink& sink) {
      return sandbox::GetFile(*guest, entry.file, sink, kMaxSampleBytes).map([](auto) {});
    }));
    const std::string path = SafePath(FromBase64(entry.path).value_or(""), taken);
    unpacked.files.push_back({path, writer.PathOf(stored), stored.sha256});
  }
  return unpacked;
}

}  // namespace blastcell::detonate
