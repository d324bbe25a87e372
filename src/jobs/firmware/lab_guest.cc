#include "jobs/firmware/lab_guest.h"

#include <fcntl.h>

#include "base/install.h"
#include "base/text.h"
#include "engine/sandbox/guest.h"

namespace blastcell::firmware {
namespace {

constexpr size_t kMaxAnswerBytes = 16 << 20;
constexpr uint64_t kExportBytesPerFile = 2048;  // Headers and padding, on average.

}  // namespace

// What the device may mount is exported twice.
LabGuest::LabGuest(jobs::Context& context, jobs::Guest guest, const UnpackLimits& limits)
    : context_(&context),
      guest_(std::move(guest)),
      timeout_seconds_(limits.unpack_timeout),
      room_(2 * ((limits.max_size << 20) + limits.max_files * kExportBytesPerFile)) {}

Expected<LabGuest> LabGuest::Start(jobs::Context& context, const Settings& settings,
                                   const char* template_name) {
  const sandbox::SnapshotPtr from = TRY(context.catalog.Resolve(template_name, context.progress));
  const jobs::GuestSpec spec = {
      .ttl = std::chrono::seconds(settings.options.unpack_timeout) + 30min,
      .clock = settings.clock};
  LabGuest lab(context, TRY(jobs::StartGuest(context, from, spec)), settings.options);
  TRY(lab.Shell(
      Cat("mount -t tmpfs -o nodev,nosuid,noexec,mode=1777,size=", lab.room_, " results /mnt")));
  const Path root = Libexec("firmware");
  std::error_code error;
  for (const auto& file : std::filesystem::recursive_directory_iterator(root / "fwlab", error)) {
    if (file.path().extension() != ".py" && file.path().extension() != ".toml") continue;
    TRY(lab.Send(file, "/opt" / file.path().lexically_relative(root)));
  }
  if (error) return FailWithCode(error.value(), Cat("cannot read ", root));
  return lab;
}

Status LabGuest::Send(const Path& file, const std::string& target) const {
  const Fd source = TRY(OpenFile(file, O_RDONLY));
  TRY(PutFile(*guest_, {target, 0644, templates::kGuestUser}, SourceFrom(source.get())));
  return {};
}

Status LabGuest::Shell(const std::string& command) const {
  const sandbox::Result result = TRY(RunCommand(*guest_, sandbox::Shell(command, 5min)));
  if (sandbox::ExitStatus(result.ending) == 0) return {};
  return Fail(Fault::kLab, "cannot prepare the unpacker: ", Printable(result.err.substr(0, 300)));
}

Expected<std::optional<std::string>> LabGuest::Run(std::vector<std::string> words) const {
  words.insert(words.begin(), {"python3", "-B", "-m"});
  sandbox::Stream stream = TRY(StartCommand(
      *guest_, {.argv = words,
                .env = {"PYTHONPATH=/opt/unblob", "PATH=/usr/sbin:/usr/bin:/sbin:/opt/unblob/bin"},
                .user = templates::kGuestUser,
                .cwd = "/opt"}));
  const Deadline deadline = After(std::chrono::seconds(timeout_seconds_));
  std::string answer;
  std::string errors;
  while (Now() < deadline) {
    TRY(context_->CheckCancelled());
    if (context_->request() == model::Request::kFinish) return std::nullopt;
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
  return Fail(Fault::kTimeout, "unpacking took more than the limit of ", timeout_seconds_, " s");
}

Status LabGuest::Fetch(const std::string& name, const Path& folder, uint64_t limit) {
  const Fd file = TRY(OpenFile(folder / name, O_WRONLY | O_CREAT | O_TRUNC, 0644));
  const auto size = GetFile(*guest_, "/mnt/" + name, SinkTo(file.get()), std::min(limit, room_));
  if (!size) return Fail(Fault::kLab, "cannot fetch ", name, ": ", size.error().message);
  room_ -= *size;
  return {};
}

}  // namespace blastcell::firmware
