#pragma once
#include <nlohmann/json_fwd.hpp>

// For headers: the full library costs seconds in every file that includes it.
namespace blastcell {
using Json = nlohmann::ordered_json;
}  // namespace blastcell
