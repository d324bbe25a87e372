#include "jobs/firmware/output/case_lines.h"

#include "base/json.h"
#include "base/text.h"

namespace blastcell::firmware {

std::string CaseLine(const Case& one, bool is_setup) {
  Json line = {{"name", one.name}, {"timeout", one.timeout_seconds}};
  if (is_setup) line["setup"] = true;
  if (one.kind == CaseKind::kHttp) {
    line["http"] = one.request;
    line["port"] = one.port;
    if (!one.body.empty()) line["body"] = one.body;
  } else if (one.kind == CaseKind::kCommand) {
    line["script"] = one.request;
  } else {
    line[one.kind == CaseKind::kTcp ? "tcp" : "udp"] = one.port;
    if (!one.request.empty()) line["send_hex"] = Hex(one.request);
  }
  if (one.tls) line["tls"] = *one.tls;
  if (one.from_wan) line["side"] = "wan";
  for (const auto& [key, pairs] : {std::pair{"headers", &one.headers},
                                   {"values", &one.values},
                                   {"nvram", &one.nvram},
                                   {"keep", &one.keep}}) {
    for (const device::Pair& pair : *pairs) line[key][pair.name] = pair.value;
  }
  const Expectation& expect = one.expect;
  if (expect.status) line["expect"]["status"] = *expect.status;
  for (const auto& [key, text] :
       {std::pair{"body", &expect.body}, {"file", &expect.file}, {"callback", &expect.callback}}) {
    if (!text->empty()) line["expect"][key] = *text;
  }
  return Dump(line) + '\n';
}

}  // namespace blastcell::firmware
