#include "jobs/detonate/sample_type.h"

#include <algorithm>

template <>
const blastcell::codec::Type& blastcell::codec::TypeOf<blastcell::detonate::SampleType>() {
  static const Type* const type = [] {
    auto* described = new Type(detail::Describe<detonate::SampleType>());
    for (auto& [word, number] : described->enumerators) std::ranges::replace(word, '_', '-');
    return described;
  }();
  return *type;
}
