#include "jobs/firmware/shims.h"

#include "base/hash.h"
#include "engine/templates/document.h"

namespace blastcell::firmware {

Expected<Shims> ParseShims(std::string_view text, const std::string& name) {
  const templates::Node document = TRY(templates::ParseDocument(text, name));
  templates::Fields fields(document);
  const templates::Line init = fields.Text("init");
  if (init && !init.text.starts_with('/')) fields.Refuse(init.where, "must be an absolute path");
  Shims shims = {.init = init.text, .sha256 = Sha256(text)};
  for (const auto& [key, value] : fields.Pairs("nvram")) shims.nvram.push_back({key, value.text});
  for (const auto& [path, content] : fields.Pairs("files")) {
    if (!path.starts_with('/') || path.ends_with('/')) {
      fields.Refuse(content.where, "must be the absolute path of a file");
    }
    shims.files.push_back({path, content.text});
  }
  TRY(fields.Finish());
  return shims;
}

}  // namespace blastcell::firmware
