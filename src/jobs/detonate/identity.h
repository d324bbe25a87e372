#pragma once
#include "jobs/detonate/sample_type.h"

namespace blastcell::detonate {

// Whether a file can do anything when it is opened or run.
enum class Content { kActive, kUnknown, kPassive };
BOOST_DESCRIBE_ENUM(Content, kActive, kUnknown, kPassive)

// What a file is, by its content and its name.
struct Identity {
  SampleType type = SampleType::kScript;
  std::string description;  // Of text and other files, such as "a Windows program".
  Content content = Content::kActive;
  std::string arch;
  std::string loader;       // What an ELF file or a #! line asks for.
  std::string language;     // Of a script.
  std::string interpreter;  // For a script that names none.
  std::string suffix;       // What its interpreter needs its name to end in.
  std::vector<std::string> adjustments;

  [[nodiscard]] bool IsValid() const {
    return type >= SampleType::kElf && type <= SampleType::kOther && content >= Content::kActive &&
           content <= Content::kPassive && suffix.find('/') == std::string::npos;
  }
  void Fields(auto& field) {
    field(type, description, content, arch, loader, language, interpreter, suffix, adjustments);
  }
  static void Annotate(codec::Notes<Identity>& notes) { notes.HasDefaults(); }
};
BOOST_DESCRIBE_STRUCT(Identity, (),
                      (type, description, content, arch, loader, language, interpreter, suffix,
                       adjustments))

}  // namespace blastcell::detonate
