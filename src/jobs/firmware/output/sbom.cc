#include "jobs/firmware/output/sbom.h"

#include "base/install.h"
#include "base/json.h"
#include "base/text.h"

namespace blastcell::firmware {
namespace {

Json CycloneDxComponent(const Component& found) {
  const std::string& name = found.name;
  const std::string& version = found.version;
  const bool is_system = name == "linux" || name == "kernel";
  const bool is_library = name.starts_with("lib") || name.ends_with("libc");
  Json component = {
      {"type", is_system ? "operating-system" : (is_library ? "library" : "application")},
      {"name", name},
      {"version", version},
      {"purl", found.purl.value_or("")}};
  if (!ItemsOf(found.cpes).empty()) component["cpe"] = ItemsOf(found.cpes)[0];
  component["properties"].push_back({{"name", "blastcell:source"}, {"value", found.source}});
  if (!found.path.empty()) {
    component["evidence"]["occurrences"].push_back({{"location", found.path}});
  }
  return component;
}

}  // namespace

std::string Sbom(const Report& report) {
  const Image image = report.image.value_or(Image());
  Json sbom = {{"bomFormat", "CycloneDX"}, {"specVersion", "1.5"}, {"version", 1}};
  Json& metadata = sbom["metadata"];
  metadata["timestamp"] = report.created_at;
  metadata["tools"]["components"].push_back(
      {{"type", "application"}, {"name", "blastcell"}, {"version", Version()}});
  metadata["component"] = {{"type", "firmware"}, {"name", image.name}};
  metadata["component"]["hashes"].push_back({{"alg", "SHA-256"}, {"content", image.sha256}});
  sbom["components"] = Json::array();
  for (const Component& found : ItemsOf(report.components)) {
    sbom["components"].push_back(CycloneDxComponent(found));
  }
  return Dump(sbom, 2) + "\n";
}

}  // namespace blastcell::firmware
