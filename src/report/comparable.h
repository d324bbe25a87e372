#pragma once
#include <set>
#include <string>
#include <vector>

#include "model/traffic.h"

namespace blastcell::report {

// What a report says, without what must differ between two runs (times, ids, process numbers,
// source ports), as lines such as "files: change=created path=/tmp/a".
class Comparable {
 public:
  // Goes before each line that is added from now on, as in "member a.sh: ".
  void Within(std::string part) { part_ = std::move(part); }

  // One line, of those members that are not null. `subject` may be empty.
  template <typename T, typename... Members>
  void Add(std::string_view subject, const T& object, Members... members) {
    AddLine(subject, codec::FieldsOf(object, members...));
  }
  template <typename T, typename... Members>
  void AddEach(std::string_view subject, const std::vector<T>& list, Members... members) {
    for (const T& object : list) Add(subject, object, members...);
  }
  void AddEnvironment(const model::Environment& environment);
  void AddTraffic(const model::Traffic& traffic);

  [[nodiscard]] std::vector<std::string> Sorted() const { return {lines_.begin(), lines_.end()}; }

 private:
  void AddLine(std::string_view subject, const std::vector<codec::Field>& fields);

  std::string part_;
  std::set<std::string> lines_;
};

}  // namespace blastcell::report
