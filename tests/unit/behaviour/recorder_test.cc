#include "behaviour/recorder.h"

#include <rapidcheck.h>

#include "behaviour/listing.h"
#include "tests/unit/support.h"

namespace blastcell::behaviour {
namespace {

using std::string_literals::operator""s;

std::string Encode(bc_event event, const std::vector<std::string>& texts = {}) {
  std::string tail;
  for (size_t i = 0; i < texts.size(); ++i) {
    event.text_size[i] = texts[i].size();
    tail += texts[i];
  }
  return Cat(BytesOf(event), tail);
}

std::string Fork(uint32_t parent, int64_t child) {
  return Encode({.kind = BC_FORK, .pid = parent, .a = child});
}
std::string Exec(uint32_t pid, const std::string& name) {
  return Encode({.kind = BC_EXEC, .pid = pid},
                {name + "\0bin\0"s, "", "/bin/" + name, name + "\0-x\0"s});
}

TEST(Recorder, KeepsTheSampleAndLeavesTheAgentOut) {
  Activity activity;
  Recorder recorder(activity, model::ProcessOrigin::kSample, false);
  const std::string trace = Fork(1, 10) + Exec(10, "sh") + Fork(1, 11) + Exec(11, "ours") +
                            Fork(10, 12) + Exec(12, "id") + Encode({.kind = BC_EXIT, .pid = 10}) +
                            Encode({.kind = BC_TALLY, .a = 3, .c = BC_STOPPED_INTACT});
  for (const char byte : trace) recorder.Feed({&byte, 1});
  ASSERT_EQ(activity.processes.size(), 2);
  EXPECT_EQ(activity.processes[1].exe, "/bin/id");
  EXPECT_EQ(activity.processes[1].parent, 1);
  EXPECT_THAT(activity.processes[1].argv, testing::ElementsAre("id", "-x"));
  EXPECT_TRUE(recorder.sample_ended() && recorder.intact());
  EXPECT_EQ(recorder.alive(), 1);
  EXPECT_THAT(List({}, activity, {}).problems,
              testing::ElementsAre("3 events were lost in the guest"));
}

TEST(Recorder, KeepsOnlySignalsToOthersAndNamesThatAreFalse) {
  Activity activity;
  Recorder recorder(activity, model::ProcessOrigin::kSample, false);
  recorder.Feed(Fork(1, 10) + Exec(10, "sh") + Fork(10, 11) +
                Encode({.kind = BC_SIGNAL, .pid = 10, .a = 11, .b = 9}, {"sh\0bin\0"s}) +
                Encode({.kind = BC_SIGNAL, .pid = 10, .a = 7, .b = 15}, {"cron\0bin\0"s}) +
                Encode({.kind = BC_NAME, .pid = 10}, {"sh"}) +
                Encode({.kind = BC_NAME, .pid = 11}, {"sshd"}));
  ASSERT_EQ(activity.calls.size(), 2);
  EXPECT_EQ(Describe(activity.calls[0]), "sent signal 15 to /bin/cron");
  EXPECT_EQ(Describe(activity.calls[1]), "named itself sshd");
  EXPECT_EQ(activity.processes[0].alias, "");
  EXPECT_EQ(activity.processes[1].alias, "sshd");
}

TEST(Listing, SaysWhenItCutsTheFilesRead) {
  Activity activity;
  activity.files = {{.path = "/usr/lib/libc.so.6"}, {.path = "/etc/shadow", .error = EACCES}};
  for (int i = 0; i < 2001; ++i) activity.files.push_back({.path = Cat("/srv/", i)});
  const Listing listing = List({}, activity, {});
  const auto reads = listing.reads.value_or(std::vector<model::FileRead>());
  ASSERT_EQ(reads.size(), 2000);
  EXPECT_EQ(reads[0].path, "/srv/0");
  EXPECT_THAT(listing.notes,
              testing::ElementsAre("only the first 2000 of 2001 files read are listed"));
}

TEST(Recorder, AnyTraceGivesATree) {
  using Step = std::tuple<uint8_t, uint8_t, int64_t, int64_t, int64_t, std::string>;
  EXPECT_TRUE(rc::check([](const std::vector<Step>& steps) {
    Activity activity;
    Recorder recorder(activity, model::ProcessOrigin::kSample, false);
    recorder.Feed(Fork(1, 2) + Exec(2, "sh"));
    for (const auto& [kind, pid, a, b, c, text] : steps) {
      const bc_event event{.kind = uint16_t(1 + kind % (BC_KIND_END - 1)),
                           .pid = pid % 4U,
                           .a = a % 50,
                           .b = b,
                           .c = c};
      recorder.Feed(Encode(event, {text, text, text, text}));
    }
    for (const Process& process : activity.processes) RC_ASSERT(process.parent < process.id);
  }));
}

}  // namespace
}  // namespace blastcell::behaviour
