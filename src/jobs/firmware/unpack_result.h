#pragma once
#include "jobs/firmware/report.h"
#include "protocol/device.h"

namespace blastcell::firmware {

inline constexpr size_t kMaxTextBytes = 20 << 10;  // A longest path, with every byte spelled out.
inline constexpr size_t kMaxListItems = 20000;
inline constexpr char kArchiveFile[] = "rootfs.tar";
inline constexpr char kListingFile[] = "listing.jsonl";
inline constexpr char kPartsFile[] = "parts.tar";

struct PartitionHint {
  std::string name;
  uint32_t size = 0;
};
BOOST_DESCRIBE_STRUCT(PartitionHint, (), (name, size))

struct MountableHint {
  std::string format;
  codec::Nullable<int> partition;
};
BOOST_DESCRIBE_STRUCT(MountableHint, (), (format, partition))

// What the image says about booting it. All of it is the image's word.
struct Hints {
  std::vector<std::string> inits;  // Best first.
  std::string command_line;
  std::string web_server;
  std::vector<std::string> executables;  // That have lost their mode.
  bool uses_nvram = false;
  std::string nvram_library;
  std::vector<std::string> nvram;    // NAME=VALUE, from the image's defaults.
  std::vector<std::string> secrets;  // WHAT=VALUE: password hashes, keys and SSIDs.
  std::vector<PartitionHint> partitions;
  std::vector<MountableHint> mountable;

  static void Annotate(codec::Notes<Hints>& notes);
};
BOOST_DESCRIBE_STRUCT(Hints, (),
                      (inits, command_line, web_server, executables, uses_nvram, nvram_library,
                       nvram, secrets, partitions, mountable))

device::Pair SplitSetting(const std::string& setting);  // At its first "=".

// What guest/firmware/fwlab/unpack.py answers.
struct UnpackResult {
  std::vector<std::string> problems;
  std::optional<std::vector<double>> entropy;
  std::optional<std::vector<Layer>> layers;
  bool wants_unblob = false;
  bool has_parts = false;
  std::optional<std::string> system;
  std::optional<std::vector<Component>> components;
  // With a root filesystem, every member is there. Without one, none of the rest is.
  std::optional<RootFilesystem> rootfs;
  std::optional<std::vector<Finding>> findings;
  std::optional<std::vector<StartupEntry>> startup;
  std::optional<std::vector<ImageFilesystem>> filesystems;
  std::optional<std::vector<Hardening>> hardening;
  std::optional<Hints> hints;

  // An image that could not be unpacked leaves a failed report with the cause.
  void AddTo(Report& report) const;

  static void Annotate(codec::Notes<UnpackResult>& notes);
};
BOOST_DESCRIBE_STRUCT(UnpackResult, (),
                      (problems, entropy, layers, wants_unblob, has_parts, system, components,
                       rootfs, findings, startup, filesystems, hardening, hints))

// The answer is hostile. Texts are cut to kMaxTextBytes, and any other mistake is kLab.
Expected<UnpackResult> ParseUnpackResult(std::string_view answer);

}  // namespace blastcell::firmware
