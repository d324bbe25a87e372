#include "jobs/firmware/unpack.h"

#include <fcntl.h>

#include "base/install.h"
#include "base/json.h"
#include "base/text.h"
#include "codec/json.h"
#include "engine/sandbox/guest.h"
#include "jobs/clock.h"
#include "jobs/firmware/shape.h"
#include "report/envelope.h"

namespace blastcell::firmware {
namespace {

constexpr size_t kMaxAnswerBytes = 16 << 20;
constexpr uint64_t kMaxListingBytes = 64 << 20;
constexpr uint64_t kArchiveBytesPerFile = 2048;  // Headers and padding, on average.

// Some members are missing from the answer when unpacking failed.
constexpr char kAnswerExample[] = R"({
  "problems": [""],
  "entropy": [0.5],
  "layers": [{"id": 0, "parent": -1, "part": "", "format": "", "offset": 0, "size": 0,
              "detail": "", "damage": ""}],
  "rootfs": {"layer": 0, "filesystem": "", "arch": "?", "endian": "?", "regular_files": 0,
             "symlinks": 0, "folders": 0, "devices": 0, "bytes": 0},
  "findings": [{"id": "", "severity": "", "title": "", "path": "", "detail": "", "layer": 0}],
  "startup": [{"name": "", "source": "", "command": ""}],
  "components": [{"name": "", "version": "", "source": "", "path": ""}],
  "hints": {"inits": [""], "web_server": "", "uses_nvram": 0, "nvram": [""], "secrets": [""]}
})";

Status Send(sandbox::Sandbox& guest, const Path& file, const std::string& target) {
  const Fd source = TRY(OpenFile(file, O_RDONLY));
  TRY(PutFile(guest, {target, 0644, templates::kGuestUser}, SourceFrom(source.get())));
  return {};
}

Status SendUnpacker(sandbox::Sandbox& guest) {
  const Path root = Libexec("firmware");
  std::error_code error;
  for (const auto& file : std::filesystem::recursive_directory_iterator(root / "fwlab", error)) {
    if (file.path().extension() != ".py") continue;
    TRY(Send(guest, file, "/opt" / file.path().lexically_relative(root)));
  }
  if (error) return FailWithCode(error.value(), Cat("cannot read ", root));
  return {};
}

Status Fetch(sandbox::Sandbox& guest, const char* name, const Path& output, uint64_t limit) {
  const Fd file = TRY(OpenFile(output / name, O_WRONLY | O_CREAT | O_EXCL, 0644));
  const auto size = GetFile(guest, Cat("/mnt/", name), SinkTo(file.get()), limit);
  if (!size) return Fail(Fault::kLab, "cannot fetch ", name, ": ", size.error().message);
  return {};
}

// The unpacker's standard output.
Expected<std::string> RunUnpacker(jobs::Context& context, sandbox::Sandbox& guest,
                                  const UnpackLimits& limits) {
  sandbox::Stream stream = TRY(StartCommand(
      guest, {.argv = {"python3", "-B", "-m", "fwlab", "/opt/image", "/mnt",
                       Cat(limits.size_mb << 20), Cat(limits.files), Cat(limits.depth)},
              .user = templates::kGuestUser,
              .cwd = "/opt"}));
  const Deadline deadline = After(std::chrono::seconds(limits.seconds));
  std::string answer;
  std::string complaints;
  while (Now() < deadline) {
    if (context.request() != model::Request::kNone)
      return Fail(Fault::kConflict, "it was ended on request while it unpacked");
    const auto event = stream.Read(After(250ms));
    if (!event && event.error().fault == Fault::kTimeout) continue;
    if (!event) return Failure(event.error());
    if (event->kind == sandbox::Stream::Event::Kind::kEnd) {
      const int status = sandbox::ExitStatus(event->ending);
      if (status == 0) return answer;
      return Fail(Fault::kLab, "the unpacker ended with status ", status, ": ",
                  Printable(Split(Trim(complaints), '\n').back().substr(0, 500)));
    }
    (event->kind == sandbox::Stream::Event::Kind::kOut ? answer : complaints) += event->bytes;
    if (answer.size() + complaints.size() > kMaxAnswerBytes) {
      return Fail(Fault::kLab, "the result is past the limit of ", FormatSize(kMaxAnswerBytes));
    }
  }
  return Fail(Fault::kTimeout, "unpacking took more than the limit of ", limits.seconds, " s");
}

}  // namespace

Expected<Hints> AcceptUnpacked(std::string_view answer, Json& report) {
  const Json claimed = ParseJson(answer).value_or(Json());
  const bool unpacked = claimed.contains("rootfs");
  const Json examples = *ParseJson(kAnswerExample);
  Json accepted;
  for (const auto& [key, example] : examples.items()) {
    const bool optional = key == "entropy" || key == "layers";
    if (!unpacked && key != "problems" && !(optional && claimed.contains(key))) continue;
    Json checked = TRY(Conform(Member(claimed, key), example, key));
    accepted[key] = std::move(checked);
  }
  if (!unpacked && accepted["problems"].empty()) return Fail(Fault::kLab, "the result is empty");
  for (const std::string& problem : Texts(accepted, "problems")) {
    (unpacked ? report::MarkIncomplete : report::MarkFailed)(report, problem);
  }
  const Json hints = Member(accepted, "hints");
  accepted.erase("problems");
  accepted.erase("hints");
  report.update(accepted);
  return Hints{Texts(hints, "inits"), Text(hints, "web_server"), Integer(hints, "uses_nvram") != 0,
               Texts(hints, "nvram"), Texts(hints, "secrets")};
}

Expected<Hints> Unpack(jobs::Context& context, const Path& image, const UnpackLimits& limits,
                       const Path& output, Json& report) {
  const sandbox::SnapshotPtr lab = TRY(context.catalog.Resolve(kLabTemplate, context.progress));
  sandbox::Options options = {.ttl = std::chrono::seconds(limits.seconds) + 30min,
                              .metadata = {{"job", context.id}},
                              .network = {.mode = "none"},
                              .patience = 10min,
                              .progress = context.progress};
  const Json clock =
      codec::ToJson(TRY(jobs::Clock::FromOptions(context.options)).Apply(*lab, options));
  const sandbox::ScopedSandbox guest(context.lab, TRY(context.lab.Create(lab, options)));
  report::AddEnvironment(report, codec::ToJson(guest->Environment()));
  report::AddEnvironment(report, clock);

  context.progress("unpacking");
  const uint64_t room = (limits.size_mb << 20) + limits.files * kArchiveBytesPerFile;
  const std::string mount =
      Cat("mount -t tmpfs -o nodev,nosuid,noexec,mode=1777,size=", room, " results /mnt");
  if (sandbox::ExitStatus(TRY(RunCommand(*guest, sandbox::Shell(mount, 5min))).ending) != 0) {
    return Fail(Fault::kLab, "cannot make the unpacker's filesystem");
  }
  TRY(SendUnpacker(*guest));
  TRY(Send(*guest, image, "/opt/image"));
  const std::string answer = TRY(RunUnpacker(context, *guest, limits));
  Json staged = report;
  Hints hints = TRY(AcceptUnpacked(answer, staged));
  if (!Member(staged, "rootfs").is_null()) {
    TRY(Fetch(*guest, kArchiveFile, output, room));
    TRY(Fetch(*guest, kListingFile, output, kMaxListingBytes));
  }
  report = std::move(staged);
  return hints;
}

}  // namespace blastcell::firmware
