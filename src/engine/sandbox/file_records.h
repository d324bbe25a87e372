#pragma once
#include "engine/store/typed.h"

// The records of the files that snapshots are made of. Only a file that has one is ever deleted.
namespace blastcell::sandbox {

struct LayerRecord {
  static constexpr char kKind[] = "layer";

  std::string id;
  // Of its file when it was last found whole, and empty after damage was found. Absent until the
  // layer has checksums.
  std::optional<std::string> stamp;
  std::optional<std::string> boot;  // Since which start of the host.
};
BOOST_DESCRIBE_STRUCT(LayerRecord, (), (id, stamp, boot))

// A kernel or an initrd.
struct BootFileRecord {
  static constexpr char kKind[] = "file";

  std::string id;
};
BOOST_DESCRIBE_STRUCT(BootFileRecord, (), (id))

}  // namespace blastcell::sandbox
