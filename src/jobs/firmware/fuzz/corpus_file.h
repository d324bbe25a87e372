#pragma once
#include <string>
#include <vector>

#include "base/expected.h"

// corpus.jsonl: the inputs with which a later run goes on.
namespace blastcell::firmware {

inline constexpr char kCorpusFile[] = "corpus.jsonl";
inline constexpr size_t kMaxCorpusFileBytes = 64 << 20;

struct SavedInput {
  std::string case_name;
  std::string input;
};

Expected<std::vector<SavedInput>> ParseCorpus(std::string_view bytes, const std::string& name);
std::string FormatCorpus(const std::vector<SavedInput>& inputs);

}  // namespace blastcell::firmware
