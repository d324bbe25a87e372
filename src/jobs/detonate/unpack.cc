#include "jobs/detonate/unpack.h"

#include <unistd.h>

#include <algorithm>
#include <set>

#include "base/hash.h"
#include "base/text.h"
#include "codec/codec.h"
#include "engine/sandbox/guest.h"
#include "jobs/detonate/lab_script.h"
#include "jobs/detonate/options.h"
#include "report/evidence.h"

namespace blastcell::detonate {

// What guest/templates/unpack/unpack.py prints.
struct UnpackedFile {
  std::string path;  // Within the archive, in Base64.
  std::string file;  // In the guest.
  std::optional<SampleType> type;
};
BOOST_DESCRIBE_STRUCT(UnpackedFile, (), (path, file, type))

struct UnpackListing {
  std::vector<UnpackedFile> files;
  std::vector<Document> documents;
  std::vector<InnerFile> parts;  // With their paths in Base64.
  std::vector<std::string> problems;
};
BOOST_DESCRIBE_STRUCT(UnpackListing, (), (files, documents, parts, problems))

namespace {

// guest/templates/unpack/limits.py has the same limits.
constexpr size_t kMaxUnpackedFiles = 500;
constexpr size_t kMaxUnpackedDepth = 32;
constexpr size_t kMaxUnpackProblems = 20;
constexpr char kInput[] = "/var/tmp/input";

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

Status TakeFiles(sandbox::Sandbox& guest, const std::vector<UnpackedFile>& files,
                 const Sample& container, const Path& work, Unpacked& unpacked) {
  if (files.size() > kMaxUnpackedFiles + 1)
    return Fail(Fault::kLab, "unpacking gave too many files");
  report::EvidenceWriter writer(work, {kMaxSampleBytes, 2 * kMaxSampleBytes, kMaxUnpackedFiles});
  std::set<std::string> taken;
  for (const UnpackedFile& entry : files) {
    Companion file{container.name, container.path, container.sha256};
    if (entry.file != kInput) {
      const report::StoredFile stored = TRY(writer.Add([&](const Sink& sink) {
        return sandbox::GetFile(guest, entry.file, sink, kMaxSampleBytes).map([](auto) {});
      }));
      file = {SafePath(FromBase64(entry.path).value_or(""), taken), writer.PathOf(stored),
              stored.sha256};
    }
    if (entry.type) unpacked.types[file.sha256] = *entry.type;
    unpacked.files.push_back(std::move(file));
  }
  return {};
}

Status TakeInnerFiles(sandbox::Sandbox& guest, std::vector<InnerFile> files, const Path& work,
                      Unpacked& unpacked) {
  if (files.empty()) return {};
  unpacked.inner_bytes = TRY(UnnamedFile(work));
  TRY(sandbox::GetFile(guest, "/var/tmp/parts", SinkTo(unpacked.inner_bytes.get()),
                       2 * kMaxSampleBytes));
  for (InnerFile& file : files) file.path = FromBase64(file.path).value_or("").substr(0, 2000);
  unpacked.inner_files = std::move(files);
  return {};
}

}  // namespace

Expected<Unpacked> Unpack(jobs::Context& context, const Sample& container,
                          const std::vector<std::string>& passwords, bool with_inner_files) {
  const sandbox::SnapshotPtr from = TRY(context.catalog.Resolve("unpack", context.progress));
  context.progress("unpacking it in a guest");
  const jobs::Guest guest = TRY(jobs::StartGuest(context, from, {.ttl = 3 * kTimeForLabScript}));
  lseek(container.runnable.get(), 0, SEEK_SET);
  TRY(sandbox::PutFile(*guest, {kInput}, SourceFrom(container.runnable.get())));
  sandbox::Command command{
      .argv = {"python3", "/opt/unpack.py", kInput, codec::WordFor(container.identity.type),
               container.name, with_inner_files ? "parts" : "whole"},
      .user = "user"};
  command.argv.insert(command.argv.end(), passwords.begin(), passwords.end());
  const Expected<std::optional<std::string>> text = RunLabScript(context, *guest, command);
  TRY(context.CheckCancelled());
  if (!text) return Unpacked{.problems = {"cannot unpack it: " + text.error().message}};
  if (!*text)
    return Unpacked{.problems = {"nothing was run, since the job was finished on request"}};
  Expected<UnpackListing> listing = codec::Decode<UnpackListing>(**text, "its listing");
  if (!listing) return Unpacked{.problems = {"cannot unpack it: " + listing.error().message}};

  Unpacked unpacked{.documents = std::move(listing->documents), .problems = listing->problems};
  if (const size_t count = unpacked.problems.size(); count > kMaxUnpackProblems) {
    unpacked.problems.resize(kMaxUnpackProblems);
    unpacked.problems.push_back(
        Cat("unpacking met ", count - kMaxUnpackProblems, " more problems"));
  }
  TRY(TakeFiles(*guest, listing->files, container, context.work, unpacked));
  TRY(TakeInnerFiles(*guest, std::move(listing->parts), context.work, unpacked));
  return unpacked;
}

}  // namespace blastcell::detonate
