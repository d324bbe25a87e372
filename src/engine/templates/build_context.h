#pragma once
#include "engine/sandbox/lab.h"

namespace blastcell::templates {

// What building a template takes. The references outlive whoever is given this.
struct BuildContext {
  sandbox::Lab& lab;
  store::Store& store;
  sandbox::Snapshots& snapshots;
  std::string certificate;  // Of the fake internet's authority, in PEM.
  Path scratch;
};

inline BuildContext BuildContextOf(const sandbox::Host& host) {
  return {*host.lab, host.store, host.snapshots, host.certificate, host.scratch};
}

}  // namespace blastcell::templates
