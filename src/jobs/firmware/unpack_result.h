#pragma once
#include "jobs/firmware/report.h"
#include "protocol/device.h"

namespace blastcell::firmware {

inline constexpr size_t kMaxTextBytes = 20 << 10;  // A longest path, with every byte spelled out.
inline constexpr size_t kMaxListItems = 20000;

// What the tree says about booting it. All of it is the image's word.
struct Hints {
  std::vector<std::string> inits;  // Best first.
  std::string web_server;
  bool uses_nvram = false;
  std::vector<std::string> nvram;    // NAME=VALUE, from the image's files of defaults.
  std::vector<std::string> secrets;  // WHAT=VALUE: password hashes, keys and SSIDs.

  static void Annotate(codec::Notes<Hints>& notes);
};
BOOST_DESCRIBE_STRUCT(Hints, (), (inits, web_server, uses_nvram, nvram, secrets))

device::Pair SplitSetting(const std::string& setting);  // At its first "=".

// What guest/firmware/fwlab/unpack.py answers.
struct UnpackResult {
  std::vector<std::string> problems;
  std::optional<std::vector<double>> entropy;
  std::optional<std::vector<Layer>> layers;
  // With a root filesystem, every member is there. Without one, none of the rest is.
  std::optional<RootFilesystem> rootfs;
  std::optional<std::vector<Finding>> findings;
  std::optional<std::vector<StartupEntry>> startup;
  std::optional<std::vector<Component>> components;
  std::optional<Hints> hints;

  // An image that could not be unpacked leaves a failed report with the cause.
  void AddTo(Report& report) const;

  static void Annotate(codec::Notes<UnpackResult>& notes);
};
BOOST_DESCRIBE_STRUCT(UnpackResult, (),
                      (problems, entropy, layers, rootfs, findings, startup, components, hints))

// The answer is hostile. Texts are cut to kMaxTextBytes, and any other mistake is kLab.
Expected<UnpackResult> ParseUnpackResult(std::string_view answer);

}  // namespace blastcell::firmware
