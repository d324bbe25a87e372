#include "jobs/firmware/options.h"

template const blastcell::codec::Type& blastcell::codec::TypeOf<blastcell::firmware::Options>();

namespace blastcell::firmware {

void UnpackLimits::Annotate(codec::Notes<UnpackLimits>& notes) {
  notes(&UnpackLimits::max_size).Range(1, 768).About("MiB that all layers together may expand to.");
  notes(&UnpackLimits::max_files).Range(1, 200000).About("How many files an image may hold.");
  notes(&UnpackLimits::max_depth).Range(1, 32).About("How deep its layers may nest.");
  notes(&UnpackLimits::unpack_timeout).Range(1, 7200).About("Seconds that unpacking may take.");
}

void Options::Annotate(codec::Notes<Options>& notes) {
  notes.About(
      "The options of a firmware job. Its files are `image` (or `a` and `b` for a diff), "
      "`shims`, `cases`, `corpus` and `feed`.");
  notes.HasDefaults();
  notes(&Options::names).About("What to call each of the files in reports and messages.");
  notes(&Options::timeout).Range(1, 7200).About("Seconds that a boot may take, with its repairs.");
  notes(&Options::trust_ca).About("Make the device trust the fake internet's certificates.");
  notes(&Options::syscalls).About("Record the device's system calls.");
  notes(&Options::nested).About("Run the emulator in a microVM even without KVM.");
  notes(&Options::program)
      .About("A program of the image and its arguments, to run in place of init.");
  notes(&Options::boot).About("For a diff: also compare services and egress.");
  notes(&Options::root).Range(0, 1000000).About("The id of the filesystem to take for the root.");
  notes(&Options::wait_for)
      .Range(1, 65535)
      .About("A TCP port to wait for, and not the web server.");
  notes(&Options::snapshot)
      .About("For a test or fuzzing: an earlier job's booted device, in place of `image`.");
  notes(&Options::seconds).Range(1, 72000).About("How long to fuzz; by default 300.");
  notes(&Options::rewind).About("False gives each case a new VMM.");
  notes(&Options::blind).About("Fuzz without coverage.");
  notes(&Options::jobs)
      .Range(1, 64)
      .About("How many cases run at once; by default one a core, up to 16.");
}

}  // namespace blastcell::firmware
