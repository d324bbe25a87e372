#pragma once
#include "jobs/detonate/sample_type.h"

namespace blastcell::detonate {

// What a file is, by its content.
struct Identity {
  SampleType type = SampleType::kScript;  // Unless there is a refusal.
  std::string refusal;                    // If it can be neither run nor unpacked: what it is.
  bool inert = false;                     // It is refused as mere text or data.
  std::string arch;
  std::string loader;       // What an ELF file or a #! line asks for.
  std::string language;     // Of a script.
  std::string interpreter;  // For a script that names none.
  std::vector<std::string> adjustments;

  [[nodiscard]] bool IsValid() const {
    return type >= SampleType::kElf && type <= SampleType::kEml;
  }
  void Fields(auto& field) {
    field(type, refusal, inert, arch, loader, language, interpreter, adjustments);
  }
  static void Annotate(codec::Notes<Identity>& notes) { notes.HasDefaults(); }
};
BOOST_DESCRIBE_STRUCT(Identity, (),
                      (type, refusal, inert, arch, loader, language, interpreter, adjustments))

}  // namespace blastcell::detonate
