#pragma once
#include <set>
#include <string>

#include "model/traffic.h"

namespace blastcell::report {

// The names, hashes and indicators by which a search finds a report. They are kept in lower case.
class SearchTerms {
 public:
  // Every text within these values, which may be strings, lists or described structs.
  template <typename... Values>
  void Add(const Values&... values) {
    (AddTexts(codec::ViewOf(values)), ...);
  }
  template <typename T, typename... Members>
  void AddEach(const std::vector<T>& list, Members... members) {
    for (const T& object : list) Add(object.*members...);
  }
  void AddTraffic(const model::Traffic& traffic);
  void AddFuzzyHash(const std::string& tlsh);  // By which similar samples find it.

  [[nodiscard]] const std::set<std::string>& all() const { return terms_; }
  [[nodiscard]] const std::set<std::string>& fuzzy_hashes() const { return fuzzy_hashes_; }

 private:
  void AddTexts(codec::View value);

  std::set<std::string> terms_;
  std::set<std::string> fuzzy_hashes_;
};

}  // namespace blastcell::report
