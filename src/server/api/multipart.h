#pragma once
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/files.h"

namespace blastcell::api {

// A multipart/form-data body of any size, kept in an unnamed file.
class Form {
 public:
  static constexpr size_t kMaxParts = 64;

  // `content_type` is the request's header. A malformed body is kBadInput.
  static Expected<Form> Read(const std::string& content_type, const Source& body,
                             const Path& scratch);

  struct Entry {
    std::string name;
    std::string file_name;   // As the client gave it.
    std::string_view bytes;  // Valid for as long as the form is.
  };
  [[nodiscard]] std::vector<Entry> All(const std::string& name) const;
  // The bytes of the last part of that name. Empty if there is none.
  [[nodiscard]] std::string_view Part(const std::string& name) const;

 private:
  std::shared_ptr<void> mapping_;
  std::vector<Entry> entries_;
};

}  // namespace blastcell::api
