#include "jobs/firmware/shims.h"

#include "base/hash.h"
#include "engine/templates/typed_document.h"

namespace blastcell::firmware {
namespace {

struct ShimsTable {
  templates::Line init;
  std::vector<templates::Pair> nvram;
  std::vector<templates::Pair> files;
};
BOOST_DESCRIBE_STRUCT(ShimsTable, (), (init, nvram, files))

}  // namespace

Expected<Shims> ParseShims(std::string_view text, const std::string& name) {
  const templates::Node document = TRY(templates::ParseDocument(text, name));
  const ShimsTable table = TRY(templates::DecodeTable<ShimsTable>(document));
  if (table.init && !table.init.text.starts_with('/')) {
    return templates::Mistake(table.init.where, "must be an absolute path");
  }
  Shims shims = {.init = table.init.text, .sha256 = Sha256(text)};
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
