#pragma once
#include <functional>
#include <string>

#include "base/files.h"
#include "jobs/firmware/fuzz/features.h"

namespace blastcell::firmware {

// blastcell-mutator is libFuzzer, with the server as its target. It writes each input to this
// stream socket, and reads back its features. Each follows its size in bytes, as a uint32_t.
inline constexpr int kMutatorSocket = 3;
inline constexpr int kMutatorWords = 4;  // A file with the dictionary, a word a line.

struct Mutations {
  std::vector<std::string> corpus;
  std::vector<std::string> words;
  bool blind = false;
  std::function<bool()> is_over;
  std::function<Expected<Features>(const std::string& input)> execute;
};

// Has the corpus executed, and then mutations of it until it is over.
Status RunMutator(const Mutations& mutations, const Path& scratch);

}  // namespace blastcell::firmware
