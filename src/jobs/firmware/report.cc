#include "jobs/firmware/report.h"

#include <boost/mp11/algorithm.hpp>

#include "base/cat.h"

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

std::string ImageName(const Report& report) {
  return report.image ? report.image->name : report.from_snapshot.value_or("");
}

const char* FailureOf(const Report& report) {
  if (report.a && report.b) {
    return FailureOf(report.a->status == model::Completeness::kFailed ? *report.a : *report.b);
  }
  if (report.system) return "The image cannot be booted";
  // The entropy shows that the unpacker came to its end.
  const bool is_unreadable = ValueOf(report.rootfs) == nullptr && !ItemsOf(report.entropy).empty();
  return is_unreadable ? "The image was not unpacked" : "The lab failed";
}

std::string WhatWasChecked(const Report& report) {
  const FeedSummary* feed = ValueOf(report.feed);
  if (feed == nullptr) return "None was checked for, as no --feed was given.";
  const std::vector<Component>& all = ItemsOf(report.components);
  const auto has_cpe = [](const Component& one) { return !ItemsOf(one.cpes).empty(); };
  return Cat(ItemsOf(report.vulnerabilities).size(), " match by version. ",
             std::ranges::count_if(all, has_cpe), " of ", all.size(),
             " components were checked against ", feed->records, " records of up to ",
             feed->updated, ".");
}

bool Service::answers() const {
  return protocol == Protocol::kTcp &&
         (lan == Reach::kOpen || wan == Reach::kOpen || !needs.empty());
}

void ImageFilesystem::Annotate(codec::Notes<ImageFilesystem>& notes) {
  notes.About("One tree of files in the image.");
  notes(&ImageFilesystem::id).About("What the option `root` takes.");
  notes(&ImageFilesystem::folder).About("Where it lies in its layer, if that has more.");
  notes(&ImageFilesystem::archive).Defaulted().About("The file that it is exported as.");
  notes(&ImageFilesystem::listing).Defaulted();
}

void Component::Annotate(codec::Notes<Component>& notes) {
  notes(&Component::cpes).About("Its names in the NVD. Without one, it is not checked.");
  notes(&Component::files).About("Its programs and libraries.");
  notes(&Component::exposure).About("At the end of the boot. Absent if that is not known.");
}

void Crash::Annotate(codec::Notes<Crash>& notes) {
  notes(&Crash::place).About("The program counter, as an offset in a file if it lay in one.");
}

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
  notes(&RootFilesystem::arch)
      .About("Of its init, or else of most of its ELF programs; null if it has none.");
}

void Finding::Annotate(codec::Notes<Finding>& notes) {
  notes(&Finding::layer).About("Absent for a finding on the running device.");
}

void Boot::Annotate(codec::Notes<Boot>& notes) {
  notes.About("How far the device got. If it reached `none`, there is only `seconds` besides.");
  notes(&Boot::seconds).About("Until the stage that it reached.");
  notes(&Boot::http_seconds).About("Until its first HTTP answer; null if there was none.");
  notes(&Boot::unknown_nvram).About("The NVRAM keys that it asked for, and that had no value.");
  notes(&Boot::awaited).About("The web server, or the port that the job was told to wait for.");
  notes(&Boot::tries).About("How often it was booted, with other repairs each time.");
  notes(&Boot::console).About("The end of console.log.");
}

void Service::Annotate(codec::Notes<Service>& notes) {
  notes.About("One listening port of the device.");
  notes(&Service::lan).About("With the firewall intact; null if not probed.");
  notes(&Service::wan).About("With the firewall intact; null if not probed.");
  notes(&Service::needs).About("The interventions without which it was out of reach.");
  notes(&Service::tls).About("Whether it speaks TLS. Absent if it was not asked.");
  notes(&Service::page).About("The file that holds its start page.");
}

void Program::Annotate(codec::Notes<Program>& notes) {
  notes.About("The one program that ran in place of init.");
  notes(&Program::exit_code).About("As a shell gives it; null if it still runs.");
}

void CaseReport::Annotate(codec::Notes<CaseReport>& notes) {
  notes.Name("FirmwareCase");
  notes(&CaseReport::confirmed).About("Whether a second fork showed the same fault.");
  notes(&CaseReport::rewound).About("Its VMM had served earlier cases, and so ran faster.");
  notes(&CaseReport::status).About("HTTP's, or a command's.");
  notes(&CaseReport::body_cut).About("The answer reached the limit, and the rest was not read.");
  notes(&CaseReport::request_base64).About("All that was sent, unless the case passed.");
}

void FaultGroup::Annotate(codec::Notes<FaultGroup>& notes) {
  notes(&FaultGroup::first_seconds).About("How long the fuzzer had run when it first met one.");
  notes(&FaultGroup::reproduced).About("Whether it did so as a case too, which `cases` then has.");
}

std::string Fuzzing::Sentence() const {
  return Cat(executions, " executions in ", seconds, " s",
             blind ? ", without coverage" : Cat(", which reached ", blocks, " blocks of code"),
             "; ", corpus, " in the corpus");
}

void Fuzzing::Annotate(codec::Notes<Fuzzing>& notes) {
  notes(&Fuzzing::blocks).About("Blocks of the device's programs that the corpus reaches.");
  notes(&Fuzzing::resumed).About("Inputs that were taken over from an earlier corpus.");
  notes(&Fuzzing::words).About("In the dictionary.");
}

void Change::Annotate(codec::Notes<Change>& notes) {
  notes.About("`a` and `b` describe each side in a few words, and are null if it lacks the item.");
  notes(&Change::text).About("For a text file: the changed lines, as a unified diff.");
}

void Diff::Annotate(codec::Notes<Diff>& notes) {
  notes.About("The changes from `a` to `b`, by name. A part that was not compared is absent.");
}

void Report::Annotate(codec::Notes<Report>& notes) {
  notes.About(
      "A firmware report. A diff has `a`, `b` and `diff`, and any other `image` or "
      "`from_snapshot`.");
  notes(&Report::schema).OneOf({"blastcell/firmware/1"});
  notes(&Report::kind).OneOf({kJobName});
  notes(&Report::rootfs).About("Null if the image could not be unpacked.");
  notes(&Report::entropy).About("Bits a byte, at even steps through the image.");
  notes(&Report::system).About("VxWorks, eCos or ESP32, for an image that is not of Linux.");
  notes(&Report::parts).About("The file with all that was decompressed, if there is no root.");
  notes(&Report::feed).About("Null if no vulnerability was checked for.");
  notes(&Report::vulnerabilities).About("The most exposed first. Absent without a feed.");
  notes(&Report::snapshot).About("The booted device, for a day; null if it did not boot.");
  notes(&Report::diff).About("Null unless both images were unpacked.");
}

}  // namespace blastcell::firmware
