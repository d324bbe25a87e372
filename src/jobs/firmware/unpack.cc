#include "jobs/firmware/unpack.h"

#include "jobs/firmware/lab_guest.h"
#include "jobs/standin_parts.h"

namespace blastcell::firmware {
namespace {

constexpr uint64_t kMaxListingBytes = 64 << 20;

struct Unpacked {
  LabGuest lab;
  std::optional<UnpackResult> result;  // Nothing if the job was asked to finish.
};

Expected<Unpacked> UnpackIn(LabGuest lab, const Options& options, const Path& image,
                            bool with_unblob) {
  TRY(lab.Send(image, "/opt/image"));
  const std::optional<std::string> answer =
      TRY(lab.Run({"fwlab", "/opt/image", "/mnt", Cat(options.max_size << 20),
                   Cat(options.max_files), Cat(options.max_depth),
                   options.root ? Cat(*options.root) : "", with_unblob ? "unblob" : ""}));
  Unpacked unpacked = {std::move(lab)};
  if (answer) unpacked.result = TRY(ParseUnpackResult(*answer));
  return unpacked;
}

Expected<Unpacked> UnpackWithUnblob(jobs::Context& context, const Settings& settings,
                                    const Path& image) {
  const Path part = TRY(FetchPart(jobs::Part::kUnblob, "x86_64", context.progress));
  LabGuest lab = TRY(LabGuest::Start(context, settings, kUnblobTemplate));
  context.Tell({.text = "unpacking with unblob"});
  TRY(lab.Send(part / "unblob.tar", "/opt/unblob/all.tar"));
  TRY(lab.Shell("cd /opt/unblob && tar -xf all.tar && rm all.tar"));
  return UnpackIn(std::move(lab), settings.options, image, true);
}

Expected<std::optional<Hints>> Collect(Unpacked& unpacked, const jobs::Context& context,
                                       const Settings& settings, const Path& output,
                                       Report& report) {
  if (!unpacked.result) {
    report.MarkIncomplete("it was ended on request while it unpacked");
    return std::nullopt;
  }
  const UnpackResult& result = *unpacked.result;
  for (const ImageFilesystem& one : ItemsOf(result.filesystems)) {
    TRY(unpacked.lab.Fetch(one.archive, output));
    TRY(unpacked.lab.Fetch(one.listing, output, kMaxListingBytes));
  }
  if (result.has_parts) TRY(unpacked.lab.Fetch(kPartsFile, output));
  if (result.rootfs && settings.boots) TRY(unpacked.lab.Fetch(kBoardFile, context.work));
  result.AddTo(report);
  return result.rootfs ? result.hints : std::nullopt;
}

}  // namespace

Expected<std::optional<Hints>> Unpack(jobs::Context& context, const Settings& settings,
                                      const Path& image, const Path& output, Report& report) {
  LabGuest lab = TRY(LabGuest::Start(context, settings, kLabTemplate));
  report.environment.Add(lab.Environment());
  context.Tell({.text = "unpacking"});
  Unpacked ours = TRY(UnpackIn(std::move(lab), settings.options, image, false));
  if (ours.result && ours.result->wants_unblob) {
    Expected<Unpacked> again = UnpackWithUnblob(context, settings, image);
    if (again) return Collect(*again, context, settings, output, report);
    TRY(context.CheckCancelled());
    ours.result->problems.push_back("unblob could not try the rest: " + again.error().message);
  }
  return Collect(ours, context, settings, output, report);
}

}  // namespace blastcell::firmware
