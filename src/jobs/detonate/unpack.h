#pragma once
#include <string>
#include <vector>

#include "jobs/detonate/sample.h"
#include "jobs/job.h"

namespace blastcell::detonate {

// A file within a package or a document, which is only scanned.
struct InnerFile {
  std::string path;
  uint64_t size = 0;
};
BOOST_DESCRIBE_STRUCT(InnerFile, (), (path, size))

struct Unpacked {
  // Nested archives are opened, and stand as folders. Packages and documents are listed whole, and
  // the container itself is among them if it is one.
  std::vector<Companion> files;
  std::map<std::string, SampleType> types;  // Of those, by SHA-256.
  std::vector<Document> documents;
  std::vector<InnerFile> inner_files;
  Fd inner_bytes;                     // Of all those, one after another.
  std::vector<std::string> problems;  // What could not be unpacked.
};

// Opens an archive or a document in a guest with no network, and copies its files to the job's
// `work`. What a damaged one does to that guest is among the problems.
Expected<Unpacked> Unpack(jobs::Context& context, const Sample& container,
                          const std::vector<std::string>& passwords, bool with_inner_files);

}  // namespace blastcell::detonate
