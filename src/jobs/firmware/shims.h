#pragma once
#include <string>
#include <vector>

#include "base/files.h"
#include "protocol/device.h"

namespace blastcell::firmware {

inline constexpr char kShimsFile[] = "shims.toml";

// What takes the place of the missing hardware: a --shims file, or the repairs that the lab found.
struct Shims {
  std::string init;
  std::vector<device::Pair> nvram;
  bool nvram_defaults = true;  // Whether those of the image are loaded.
  bool unset_nvram_is_null = false;
  std::vector<device::Pair> files;
  device::Models models;
  std::string sha256;  // Of the user's file. Empty if there is none.

  bool operator==(const Shims&) const = default;
};

// `name` stands for the file in messages. Every mistake is kBadInput.
Expected<Shims> ParseShims(std::string_view text, const std::string& name);
std::string AsToml(const Shims& shims);

bool IsInterfaceName(const std::string& name);
std::optional<uint32_t> ParseIoctl(const std::string& text);  // Such as "0x89f0".
std::string FormatIoctl(uint32_t number);

}  // namespace blastcell::firmware
