#include "jobs/firmware/unpack.h"

#include <fcntl.h>

#include "base/install.h"
#include "base/text.h"
#include "engine/sandbox/guest.h"
#include "jobs/guest.h"

namespace blastcell::firmware {
namespace {

constexpr size_t kMaxAnswerBytes = 16 << 20;
constexpr uint64_t kMaxListingBytes = 64 << 20;
constexpr uint64_t kArchiveBytesPerFile = 2048;  // Headers and padding, on average.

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

// The unpacker's standard output, or nothing if the job was asked to finish.
Expected<std::optional<std::string>> RunUnpacker(jobs::Context& context, sandbox::Sandbox& guest,
                                                 const UnpackLimits& limits) {
  sandbox::Stream stream = TRY(StartCommand(
      guest, {.argv = {"python3", "-B", "-m", "fwlab", "/opt/image", "/mnt",
                       Cat(limits.max_size << 20), Cat(limits.max_files), Cat(limits.max_depth)},
              .user = templates::kGuestUser,
              .cwd = "/opt"}));
  const Deadline deadline = After(std::chrono::seconds(limits.unpack_timeout));
  std::string answer;
  std::string errors;
  while (Now() < deadline) {
    TRY(context.CheckCancelled());
    if (context.request() == model::Request::kFinish) return std::nullopt;
    const auto event = stream.Read(After(250ms));
    if (!event && event.error().fault == Fault::kTimeout) continue;
    if (!event) return Failure(event.error());
    if (event->kind == sandbox::Stream::Event::Kind::kEnd) {
      const int status = sandbox::ExitStatus(event->ending);
      if (status == 0) return answer;
      return Fail(Fault::kLab, "the unpacker ended with status ", status, ": ",
                  Printable(Split(Trim(errors), '\n').back().substr(0, 500)));
    }
    (event->kind == sandbox::Stream::Event::Kind::kOut ? answer : errors) += event->bytes;
    if (answer.size() + errors.size() > kMaxAnswerBytes) {
      return Fail(Fault::kLab, "the result is past the limit of ", FormatSize(kMaxAnswerBytes));
    }
  }
  return Fail(Fault::kTimeout, "unpacking took more than the limit of ", limits.unpack_timeout,
              " s");
}

}  // namespace

Expected<std::optional<Hints>> Unpack(jobs::Context& context, const Settings& settings,
                                      const Path& image, const Path& output, Report& report) {
  const UnpackLimits& limits = settings.options;
  const sandbox::SnapshotPtr lab = TRY(context.catalog.Resolve(kLabTemplate, context.progress));
  const jobs::GuestSpec spec = {.ttl = std::chrono::seconds(limits.unpack_timeout) + 30min,
                                .clock = settings.clock};
  const jobs::Guest guest = TRY(jobs::StartGuest(context, lab, spec));
  report.environment.Add(guest.Environment());

  context.Tell({.text = "unpacking"});
  const uint64_t room = (limits.max_size << 20) + limits.max_files * kArchiveBytesPerFile;
  const std::string mount =
      Cat("mount -t tmpfs -o nodev,nosuid,noexec,mode=1777,size=", room, " results /mnt");
  if (sandbox::ExitStatus(TRY(RunCommand(*guest, sandbox::Shell(mount, 5min))).ending) != 0) {
    return Fail(Fault::kLab, "cannot make the unpacker's filesystem");
  }
  TRY(SendUnpacker(*guest));
  TRY(Send(*guest, image, "/opt/image"));
  const std::optional<std::string> answer = TRY(RunUnpacker(context, *guest, limits));
  if (!answer) {
    report.MarkIncomplete("it was ended on request while it unpacked");
    return std::nullopt;
  }
  const UnpackResult result = TRY(ParseUnpackResult(*answer));
  if (result.rootfs) {
    TRY(Fetch(*guest, kArchiveFile, output, room));
    TRY(Fetch(*guest, kListingFile, output, kMaxListingBytes));
  }
  result.AddTo(report);
  return result.rootfs ? result.hints : std::nullopt;
}

}  // namespace blastcell::firmware
