#include "jobs/firmware/shims.h"

#include <re2/re2.h>

#include <algorithm>

#include "base/hash.h"
#include "base/text.h"
#include "codec/codec.h"
#include "engine/templates/typed_document.h"

namespace blastcell::firmware {
namespace {

struct ShimsTable {
  templates::Line init;
  std::vector<templates::Pair> nvram;
  bool nvram_defaults = true;
  bool unset_nvram_is_null = false;
  std::vector<templates::Pair> files;
  std::vector<templates::Line> devices;
  std::vector<templates::Pair> proc;
  std::vector<templates::Line> interfaces;
  std::vector<templates::Line> ioctls;
};
BOOST_DESCRIBE_STRUCT(ShimsTable, (),
                      (init, nvram, nvram_defaults, unset_nvram_is_null, files, devices, proc,
                       interfaces, ioctls))

Expected<device::Models> ModelsIn(const ShimsTable& table) {
  device::Models models;
  for (const auto& [path, where] : table.devices) {
    if (!path.starts_with("/dev/")) return templates::Mistake(where, "must be a path in /dev");
    models.devices.push_back(path);
  }
  for (const auto& [path, content] : table.proc) {
    if (!path.starts_with("/proc/")) {
      return templates::Mistake(content.where, "must be a path in /proc");
    }
    models.proc.push_back({path, content.text});
  }
  for (const auto& [name, where] : table.interfaces) {
    if (!IsInterfaceName(name)) {
      return templates::Mistake(where, "must be up to 15 letters, digits and ._-");
    }
    models.interfaces.push_back(name);
  }
  for (const auto& [text, where] : table.ioctls) {
    const std::optional<uint32_t> number = ParseIoctl(text);
    if (!number)
      return templates::Mistake(where, R"(must be a number such as "0x89f0", in quotes)");
    models.ioctls.push_back(*number);
  }
  return models;
}

// A JSON string is a TOML one too.
std::string InQuotes(const std::string& text) {
  return ReplaceAll(codec::Encode(ValidUtf8(text)), "\x7f", "\\u007f");
}

std::string TomlList(const char* key, std::vector<std::string> items) {
  std::ranges::transform(items, items.begin(), InQuotes);
  return items.empty() ? "" : Cat(key, " = [", Join(items, ", "), "]\n");
}

std::string TomlTable(const char* key, const std::vector<device::Pair>& pairs) {
  std::string text = pairs.empty() ? "" : Cat("\n[", key, "]\n");
  for (const auto& [name, value] : pairs) text += Cat(InQuotes(name), " = ", InQuotes(value), "\n");
  return text;
}

}  // namespace

bool IsInterfaceName(const std::string& name) {
  static const RE2 kName(R"(\w[\w.-]{0,14})");
  return RE2::FullMatch(name, kName);
}

std::optional<uint32_t> ParseIoctl(const std::string& text) {
  uint32_t number = 0;
  if (!RE2::FullMatch(Lower(Trim(text)), "0x([0-9a-f]+)", RE2::Hex(&number))) return std::nullopt;
  return number;
}

std::string FormatIoctl(uint32_t number) {
  char text[16];
  std::snprintf(text, sizeof text, "%#x", number);
  return text;
}

std::string AsToml(const Shims& shims) {
  std::vector<std::string> ioctls;
  std::ranges::transform(shims.models.ioctls, std::back_inserter(ioctls), FormatIoctl);
  return Cat(shims.init.empty() ? "" : Cat("init = ", InQuotes(shims.init), "\n"),
             shims.nvram_defaults ? "" : "nvram_defaults = false\n",
             shims.unset_nvram_is_null ? "unset_nvram_is_null = true\n" : "",
             TomlList("devices", shims.models.devices),
             TomlList("interfaces", shims.models.interfaces), TomlList("ioctls", ioctls),
             TomlTable("proc", shims.models.proc), TomlTable("nvram", shims.nvram),
             TomlTable("files", shims.files));
}

Expected<Shims> ParseShims(std::string_view text, const std::string& name) {
  const templates::Node document = TRY(templates::ParseDocument(text, name));
  const ShimsTable table = TRY(templates::DecodeTable<ShimsTable>(document));
  if (table.init && !table.init.text.starts_with('/')) {
    return templates::Mistake(table.init.where, "must be an absolute path");
  }
  Shims shims = {.init = table.init.text,
                 .nvram_defaults = table.nvram_defaults,
                 .unset_nvram_is_null = table.unset_nvram_is_null,
                 .sha256 = Sha256(text)};
  shims.models = TRY(ModelsIn(table));
  for (const auto& [key, value] : table.nvram) shims.nvram.push_back({key, value.text});
  for (const auto& [path, content] : table.files) {
    if (!path.starts_with('/') || path.ends_with('/')) {
      return templates::Mistake(content.where, "must be the absolute path of a file");
    }
    shims.files.push_back({path, content.text});
  }
  return shims;
}

}  // namespace blastcell::firmware
