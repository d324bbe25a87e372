// rewind_probe SNAPSHOT SHELL SCRIPT...
// Runs each script in a sandbox of the snapshot, all with one pool, and then compares the rewound
// VMM with the snapshot. It prints a line for each: whether its VMM had been rewound, its output,
// and how the VMM then differed. It needs BLASTCELL_HOME to itself.
#include <cstdio>

#include "base/text.h"
#include "engine/sandbox/guest.h"
#include "engine/sandbox/instance.h"
#include "engine/sandbox/lab.h"

namespace blastcell::sandbox {
namespace {

// Only a page that one of them stores can be anything but zeroes.
Expected<bool> AreEqual(const image::Image& one, const image::Image& other) {
  std::string ours, theirs;
  for (const image::Image* image : {&one, &other}) {
    for (const image::Piece& piece : image->pieces()) {
      ours.resize(piece.count * image::kPage);
      theirs.resize(ours.size());
      TRY(one.Read(piece.page * image::kPage, ours));
      TRY(other.Read(piece.page * image::kPage, theirs));
      if (ours != theirs) return false;
    }
  }
  return one.size() == other.size();
}

// A real-time clock follows the host's. Its state begins with the time, after two version words.
std::string WithoutTimeOfDay(std::string devices) {
  for (const std::string_view clock : {"mc146818rtc", "pl031"}) {
    const size_t at = devices.find(clock);
    if (at != std::string::npos) devices.erase(at, clock.size() + 8 + 10);
  }
  return devices;
}

class Probe {
 public:
  Probe(Lab& lab, SnapshotPtr snapshot) : lab_(lab), snapshot_(std::move(snapshot)) {}

  Expected<std::string> Try(const std::string& shell, const std::string& script) {
    std::string line = TRY(Run(shell, script));
    const InstancePtr rewound = vmms_->Take(snapshot_->id, {});
    if (!rewound) return line + "\tgone";
    const vmm::Frozen state = TRY(rewound->vm->Freeze());
    const image::Image disk = TRY(rewound->disk->Freeze());
    const std::string devices = WithoutTimeOfDay(state.devices);
    if (devices_.empty()) devices_ = devices;
    line += Cat('\t', TRY(AreEqual(state.memory, snapshot_->memory)) ? "" : "memory ",
                TRY(AreEqual(disk, snapshot_->disk)) ? "" : "disk ",
                devices == devices_ ? "" : "devices ");
    vmms_->Put(snapshot_->id, rewound);
    return line;
  }

 private:
  // The script's output is read only as far as its first line, and it is not waited for.
  Expected<std::string> Run(const std::string& shell, const std::string& script) {
    std::optional<Stream> stream;  // It is still open when the sandbox is deleted.
    const ScopedSandbox box(lab_, TRY(lab_.Create(snapshot_, {.vmms = vmms_})));
    const char* const vmm = box->Describe().rewound ? "rewound" : "new";
    stream.emplace(TRY(StartCommand(*box, {.argv = {shell, "-c", script}})));
    std::string said;
    while (said.find('\n') == std::string::npos) {
      const Expected<Stream::Event> event = stream->Read(After(1min));
      if (!event || event->kind == Stream::Event::Kind::kEnd) break;
      said += event->bytes;
    }
    std::this_thread::sleep_for(500ms);
    return Cat(vmm, '\t', Printable(said.substr(0, said.find('\n'))));
  }

  Lab& lab_;
  const SnapshotPtr snapshot_;
  const std::shared_ptr<VmmPool> vmms_ = std::make_shared<VmmPool>();
  std::string devices_;  // After the first rewind.
};

Status Run(const std::vector<std::string>& words) {
  const Host host = TRY(LabSettingsFromEnvironment().and_then(OpenHost));
  Probe probe(*host.lab, TRY(host.snapshots.Get(words.at(1))));
  for (size_t n = 3; n < words.size(); ++n) std::puts(TRY(probe.Try(words[2], words[n])).c_str());
  return {};
}

}  // namespace
}  // namespace blastcell::sandbox

int main(int argc, char** argv) {
  const blastcell::Status ran = blastcell::sandbox::Run({argv, argv + argc});
  if (!ran) std::fprintf(stderr, "%s\n", ran.error().message.c_str());
  return ran ? 0 : 1;
}
