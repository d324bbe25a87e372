#pragma once
#include "jobs/guest_options.h"

namespace blastcell::firmware {

inline constexpr char kJobName[] = "firmware";
inline constexpr int64_t kDefaultFuzzSeconds = 300;

enum class Action { kUnpack, kRun, kTest, kDiff, kFuzz };
BOOST_DESCRIBE_ENUM(Action, kUnpack, kRun, kTest, kDiff, kFuzz)

// What to call each of the job's files in reports and messages, if not by the member's own name.
struct InputNames {
  std::optional<std::string> image;
  std::optional<std::string> a;
  std::optional<std::string> b;
  std::optional<std::string> shims;
  std::optional<std::string> cases;
  std::optional<std::string> corpus;
};
BOOST_DESCRIBE_STRUCT(InputNames, (), (image, a, b, shims, cases, corpus))

struct UnpackLimits {
  int64_t max_size = 512;
  int64_t max_files = 100000;
  int64_t max_depth = 8;
  int64_t unpack_timeout = 600;

  static void Annotate(codec::Notes<UnpackLimits>& notes);
};
BOOST_DESCRIBE_STRUCT(UnpackLimits, (), (max_size, max_files, max_depth, unpack_timeout))

struct Options : jobs::GuestOptions, UnpackLimits {
  Action action = Action::kUnpack;
  InputNames names;
  int64_t timeout = 300;
  bool trust_ca = false;
  bool syscalls = false;
  bool nested = false;
  std::vector<std::string> program;
  bool boot = false;
  std::optional<int64_t> jobs;
  std::optional<int64_t> root;
  std::optional<int64_t> wait_for;
  std::optional<std::string> snapshot;
  std::optional<int64_t> seconds;
  std::optional<bool> blind;
  std::optional<bool> rewind;

  static void Annotate(codec::Notes<Options>& notes);
};
BOOST_DESCRIBE_STRUCT(Options, (jobs::GuestOptions, UnpackLimits),
                      (action, names, timeout, trust_ca, syscalls, nested, program, boot, jobs,
                       root, wait_for, snapshot, seconds, blind, rewind))

}  // namespace blastcell::firmware

extern template const blastcell::codec::Type&
blastcell::codec::TypeOf<blastcell::firmware::Options>();
