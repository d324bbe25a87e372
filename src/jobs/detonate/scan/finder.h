#pragma once
#include <re2/set.h>

#include "base/expected.h"
#include "jobs/detonate/helpers/messages.h"

namespace blastcell::detonate {

// Looks for texts in bytes, in any letter case and through layers of encoding and compression. Of
// a long text, which must be unique, half is enough: it may be sent in pieces.
class Finder {
 public:
  static constexpr size_t kMaxLayers = 6;
  static constexpr uint64_t kMaxBytes = 1 << 30;  // In all searches, with what they decode.

  static Expected<Finder> For(const std::vector<std::string>& texts);
  SearchResult Search(std::string_view bytes, bool unpack_only);

 private:
  struct Pattern {
    uint32_t text = 0;
    const char* disguise = nullptr;
  };
  Finder();
  void Visit(std::string_view bytes, std::vector<std::string>& layers, SearchResult& result);

  RE2::Set set_;
  std::vector<Pattern> patterns_;
  uint64_t bytes_left_ = kMaxBytes;
  uint64_t most_decoded_text_ = 0;  // The readable bytes of this search's best guess.
  bool unpack_only_ = false;
};

}  // namespace blastcell::detonate
