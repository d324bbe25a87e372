#include "model/environment.h"

#include <boost/mp11/algorithm.hpp>

namespace blastcell::model {

void Environment::Add(const Environment& more) {
  using Members = boost::describe::describe_members<Environment, boost::describe::mod_public>;
  boost::mp11::mp_for_each<Members>([&](auto member) {
    if (more.*member.pointer) this->*member.pointer = more.*member.pointer;
  });
}

}  // namespace blastcell::model
