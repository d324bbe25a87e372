#include "engine/sandbox/backends.h"

#include "base/clock.h"
#include "tests/unit/support.h"

namespace blastcell::sandbox {
namespace {

TEST(Backends, ASnapshotStopsFittingOnlyWhenAProbeFailsToo) {
  const TempFolder home = TestFolder();
  LabSettings settings;
  settings.home = home.path();
  settings.accel = "tcg";
  Backends backends(settings);
  const Platform platform = Must(backends.Choose({}));
  SnapshotInfo snapshot{.id = "snap_1",
                        .created_at = WallMillis(),
                        .backend = platform.backend,
                        .backend_version = platform.version};
  int tries = 0;
  const auto succeeds = [&] { return ++tries > 0; };
  backends.ProbeRestore(snapshot, succeeds);
  EXPECT_EQ(tries, 0);

  snapshot.created_at = 1;  // Before the host started.
  for (int n = 0; n < 2; ++n) backends.ProbeRestore(snapshot, succeeds);
  EXPECT_EQ(tries, 1);

  backends.NoteFailedRestore(snapshot, "a stall");
  EXPECT_TRUE(backends.Fits(snapshot, {}));
  for (int n = 0; n < 2; ++n) backends.ProbeRestore(snapshot, succeeds);
  EXPECT_EQ(tries, 2);

  backends.NoteFailedRestore(snapshot, "a stall");
  backends.ProbeRestore(snapshot, [] { return false; });  // As when memory is short.
  EXPECT_TRUE(backends.Fits(snapshot, {}));

  backends.NoteFailedRestore(snapshot, "a stall");
  backends.ProbeRestore(snapshot, [&] {
    backends.NoteFailedRestore(snapshot, "a refusal");
    return false;
  });
  EXPECT_EQ(ErrorOf(backends.Fits(snapshot, {})),
            "snapshot snap_1 could not be restored: a refusal");
}

}  // namespace
}  // namespace blastcell::sandbox
