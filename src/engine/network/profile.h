#pragma once
#include <string>
#include <string_view>

#include "base/files.h"
#include "engine/network/script.h"

// Profiles: TOML files that script the fake internet's answers. See docs/network.md.
namespace blastcell::network {

inline constexpr size_t kMaxProfileBytes = 12 << 20;  // With its files inlined, in Base64.
inline constexpr size_t kMaxProfileRules = 256;

// For the client: checks a profile and inlines the files that it names, relative to itself. The
// result, which is still TOML, is for Settings::profile. Every mistake is kBadInput.
Expected<std::string> LoadProfile(const Path& file);

// For the server: reads a self-contained profile, and never opens a file.
Expected<Script> ParseProfile(std::string_view text);

}  // namespace blastcell::network
