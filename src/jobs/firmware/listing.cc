#include "jobs/firmware/listing.h"

#include "codec/codec.h"

namespace blastcell::firmware {

Expected<std::vector<ListedFile>> ParseListing(std::string_view listing) {
  std::vector<ListedFile> files;
  while (!listing.empty()) {
    const std::string_view line = listing.substr(0, listing.find('\n'));
    listing.remove_prefix(std::min(line.size() + 1, listing.size()));
    Expected<ListedFile> file = codec::Decode<ListedFile>(line, "file");
    if (!file) return Fail(Fault::kLab, "the guest's listing is malformed: ", file.error().message);
    files.push_back(std::move(*file));
  }
  return files;
}

}  // namespace blastcell::firmware
