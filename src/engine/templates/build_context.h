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

}  // namespace blastcell::templates
