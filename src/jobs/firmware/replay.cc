#include "jobs/firmware/replay.h"

#include "base/cat.h"

namespace blastcell::firmware {
namespace {

void AddUnpackedFacts(const Report& report, report::Comparable& facts) {
  using Root = RootFilesystem;
  if (report.image) facts.Add("image", *report.image, &Image::sha256);
  facts.AddEach("layers", ItemsOf(report.layers), &Layer::format, &Layer::part, &Layer::offset,
                &Layer::size, &Layer::damage);
  if (const Root* root = ValueOf(report.rootfs)) {
    facts.Add("rootfs", *root, &Root::filesystem, &Root::arch, &Root::endian, &Root::regular_files,
              &Root::symlinks, &Root::folders, &Root::devices, &Root::bytes);
  }
  facts.AddEach("findings", ItemsOf(report.findings), &Finding::id, &Finding::severity,
                &Finding::path, &Finding::title);
  facts.AddEach("startup", ItemsOf(report.startup), &StartupEntry::name, &StartupEntry::source,
                &StartupEntry::command);
  facts.AddEach("components", ItemsOf(report.components), &Component::name, &Component::version,
                &Component::path);
}

void AddEnvironmentFacts(const Environment& environment, report::Comparable& facts) {
  using Device = DeviceEnvironment;
  facts.AddEnvironment(environment);
  facts.Add("environment", environment, &Environment::emulator_runs_in);
  if (!environment.device) return;
  const Device& device = *environment.device;
  facts.Add("environment.device", device, &Device::generation, &Device::board, &Device::kernel,
            &Device::kernel_sha256);
  if (!device.emulator) return;
  facts.Add("environment.device.emulator", *device.emulator, &Emulator::program, &Emulator::version,
            &Emulator::machine, &Emulator::cpu);
}

void AddBootedFacts(const Report& report, report::Comparable& facts) {
  if (const std::optional<Boot>& boot = report.boot) {
    facts.Add("boot", *boot, &Boot::reached, &Boot::init, &Boot::lan);
    facts.AddEach("boot.interventions", ItemsOf(boot->interventions), &Intervention::id);
    facts.AddEach("boot.crashes", ItemsOf(boot->crashes), &Crash::process, &Crash::signal);
  }
  if (report.program) facts.Add("program", *report.program, &Program::exit_code, &Program::output);
  facts.AddEach("services", ItemsOf(report.services), &Service::protocol, &Service::port,
                &Service::process, &Service::lan, &Service::wan, &Service::http_status);
  facts.AddEach("cases", ItemsOf(report.cases), &CaseReport::name, &CaseReport::result,
                &CaseReport::status);
  if (report.network) facts.AddTraffic(*report.network);
}

}  // namespace

void PinOptions(const Report& report, Options& options) {
  options.clock = report.environment.clock_start.value_or(options.clock);
}

void AddComparableFacts(const Report& report, report::Comparable& facts) {
  facts.Add("", report, &Report::status);
  if (report.action != Action::kDiff) {
    AddEnvironmentFacts(report.environment, facts);
    AddUnpackedFacts(report, facts);
    AddBootedFacts(report, facts);
    return;
  }
  facts.Within("a: ");
  if (report.a) AddComparableFacts(*report.a, facts);
  facts.Within("b: ");
  if (report.b) AddComparableFacts(*report.b, facts);
  const Diff* diff = ValueOf(report.diff);
  if (diff == nullptr) return;
  for (const Diff::Part& part : diff->Parts()) {
    facts.Within(Cat("diff of ", part.name, ": "));
    facts.AddEach("", part.changes, &Change::change, &Change::name, &Change::a, &Change::b);
  }
}

}  // namespace blastcell::firmware
