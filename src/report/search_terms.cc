#include "report/search_terms.h"

#include "base/text.h"
#include "codec/json.h"

namespace blastcell::report {
namespace {

void Gather(const Json& value, std::set<std::string>& terms) {
  if (value.is_string()) terms.insert(Lower(value.get_ref<const std::string&>()));
  if (!value.is_structured()) return;
  for (const Json& member : value) Gather(member, terms);
}

}  // namespace

void SearchTerms::AddTexts(codec::View value) { Gather(codec::ToJson(value), terms_); }

void SearchTerms::AddTraffic(const model::Traffic& traffic) {
  using namespace model;
  AddEach(traffic.dns, &Lookup::name);
  AddEach(traffic.connections, &Connection::name);
  AddEach(traffic.http, &HttpExchange::host, &HttpExchange::path);
  AddEach(traffic.transfers, &Transfer::path);
  AddEach(traffic.second_stages, &SecondStage::host, &SecondStage::path);
  AddEach(traffic.egress, &EgressDecision::host);
  AddEach(traffic.callbacks, &CallbackRecord::host);
}

}  // namespace blastcell::report
