#include "jobs/firmware/report.h"

#include <boost/mp11/algorithm.hpp>

template const blastcell::codec::Type& blastcell::codec::TypeOf<blastcell::firmware::Report>();

namespace blastcell::firmware {

std::vector<Diff::Part> Diff::Parts() const {
  std::vector<Part> parts;
  using Members = boost::describe::describe_members<Diff, boost::describe::mod_public>;
  boost::mp11::mp_for_each<Members>([&](auto member) {
    if (const auto& changes = this->*member.pointer) parts.push_back({member.name, *changes});
  });
  return parts;
}

std::string ImageName(const Report& report) { return report.image ? report.image->name : ""; }

void DeviceEnvironment::Annotate(codec::Notes<DeviceEnvironment>& notes) {
  notes.About("The stand-in that the image was booted on.");
  notes(&DeviceEnvironment::microvm).About("The guest that holds the emulator.");
  notes(&DeviceEnvironment::kernel_sha256).Sha256();
}

void Environment::Annotate(codec::Notes<Environment>& notes) {
  notes.About("The guest that unpacked the image, and the device if it was booted.");
  notes(&Environment::emulator_runs_in).About("Null for an x86 device under KVM.");
  notes(&Environment::shims_sha256).About("Empty if there was no file of shims.");
}

void Image::Annotate(codec::Notes<Image>& notes) { notes(&Image::sha256).Sha256(); }

void Layer::Annotate(codec::Notes<Layer>& notes) {
  notes.About("A container, compressed stream or filesystem within the image.");
  notes(&Layer::part).About("The parent's file or volume that holds it.");
}

void RootFilesystem::Annotate(codec::Notes<RootFilesystem>& notes) {
  notes(&RootFilesystem::arch).About("Of most of its ELF programs; null if it has none.");
}

void Finding::Annotate(codec::Notes<Finding>& notes) {
  notes(&Finding::layer).About("Absent for a finding on the running device.");
}

void Boot::Annotate(codec::Notes<Boot>& notes) {
  notes.About("How far the device got. If it reached `none`, there is only `seconds` besides.");
  notes(&Boot::seconds).About("Until the stage that it reached.");
  notes(&Boot::http_seconds).About("Until its first HTTP answer; null if there was none.");
  notes(&Boot::unknown_nvram).About("The NVRAM keys that it asked for, and that had no value.");
  notes(&Boot::console).About("The end of console.log.");
}

void Service::Annotate(codec::Notes<Service>& notes) {
  notes.About("One listening port of the device.");
  notes(&Service::lan).About("With the firewall intact; null if not probed.");
  notes(&Service::wan).About("With the firewall intact; null if not probed.");
  notes(&Service::needs).About("The interventions without which it was out of reach.");
}

void Program::Annotate(codec::Notes<Program>& notes) {
  notes.About("The one program that ran in place of init.");
  notes(&Program::exit_code).About("As a shell gives it; null if it still runs.");
}

void CaseReport::Annotate(codec::Notes<CaseReport>& notes) {
  notes.Name("FirmwareCase");
  notes(&CaseReport::confirmed).About("Whether a second fork showed the same fault.");
  notes(&CaseReport::status).About("HTTP's, or a command's.");
  notes(&CaseReport::body_cut).About("The answer reached the limit, and the rest was not read.");
  notes(&CaseReport::request_base64).About("All that was sent, unless the case passed.");
}

void Change::Annotate(codec::Notes<Change>& notes) {
  notes.About("`a` and `b` describe each side in a few words, and are null if it lacks the item.");
}

void Diff::Annotate(codec::Notes<Diff>& notes) {
  notes.About("The changes from `a` to `b`, by name. A part that was not compared is absent.");
}

void Report::Annotate(codec::Notes<Report>& notes) {
  notes.About("A firmware report. A diff has `a`, `b` and `diff`, and any other has `image`.");
  notes(&Report::schema).OneOf({"blastcell/firmware/1"});
  notes(&Report::kind).OneOf({kJobName});
  notes(&Report::rootfs).About("Null if the image could not be unpacked.");
  notes(&Report::entropy).About("Bits a byte, at even steps through the image.");
  notes(&Report::snapshot).About("The booted device, for a day; null if it did not boot.");
  notes(&Report::diff).About("Null unless both images were unpacked.");
}

}  // namespace blastcell::firmware
