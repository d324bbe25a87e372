#include "base/install.h"
#include "base/text.h"
#include "engine/sandbox/lab.h"

namespace blastcell::sandbox {
namespace {

Expected<uint64_t> NumberFrom(const char* variable, uint64_t fallback, int64_t most,
                              int64_t least = 0) {
  const std::string text = Environment(variable);
  if (text.empty()) return fallback;
  const auto number = ParseInteger(Trim(text));
  if (!number || *number < least || *number > most) {
    return Fail(Fault::kBadInput, variable, " is \"", Printable(text),
                "\"; it takes a whole number from ", least, " to ", most);
  }
  return *number;
}

}  // namespace

Expected<LabSettings> LabSettingsFromEnvironment() {
  LabSettings settings;
  settings.home = HomeFolder();
  settings.accel = Lower(Trim(Environment("BLASTCELL_ACCEL", "auto")));
  if (settings.accel != "auto" && settings.accel != "kvm" && settings.accel != "tcg") {
    return Fail(Fault::kBadInput, "BLASTCELL_ACCEL is \"", Printable(settings.accel),
                "\"; it takes auto, kvm or tcg");
  }
  settings.firecracker = Environment("BLASTCELL_FIRECRACKER");
  settings.require_kvm = TRY(NumberFrom("BLASTCELL_REQUIRE_KVM", 0, 1)) != 0;
  settings.probe_silence =
      1s * TRY(NumberFrom("BLASTCELL_PROBE_SECONDS", settings.probe_silence / 1s, 600, 1));
  for (const std::string& range : Split(Environment("BLASTCELL_OPEN_RANGES"), ',')) {
    if (!Trim(range).empty()) settings.egress.open_ranges.emplace_back(Trim(range));
  }
  settings.slots = TRY(NumberFrom("BLASTCELL_SLOTS", settings.slots, 256));
  settings.rewind = TRY(NumberFrom("BLASTCELL_REWIND", 1, 1)) != 0;
  settings.max_sandboxes =
      TRY(NumberFrom("BLASTCELL_MAX_SANDBOXES", settings.max_sandboxes, 100'000));
  settings.spare_memory_bytes =
      TRY(NumberFrom("BLASTCELL_SPARE_MEMORY_MB", settings.spare_memory_bytes >> 20, 1 << 30))
      << 20;
  settings.spare_disk_bytes =
      TRY(NumberFrom("BLASTCELL_SPARE_DISK_MB", settings.spare_disk_bytes >> 20, 1 << 30)) << 20;
  return settings;
}

}  // namespace blastcell::sandbox
