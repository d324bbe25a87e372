#include "report/search_terms.h"

#include "base/text.h"
#include "report/plain.h"

namespace blastcell::report {

void SearchTerms::AddTexts(codec::View value) {
  using Shape = codec::Type::Shape;
  if (value.type->shape == Shape::kString || value.type->shape == Shape::kEnum) {
    terms_.insert(Lower(Plain(value)));
  }
  for (const codec::Field& part : PartsOf(value)) AddTexts(part.view);
}

void SearchTerms::AddFuzzyHash(const std::string& tlsh) {
  Add(tlsh);
  if (!tlsh.empty()) fuzzy_hashes_.insert(tlsh);
}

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
