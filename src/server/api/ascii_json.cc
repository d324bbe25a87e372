#include "server/api/ascii_json.h"

#include "codec/json.h"

namespace blastcell::api {

std::string AsciiJson(codec::View value) {
  return codec::ToJson(value).dump(-1, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace);
}

}  // namespace blastcell::api
