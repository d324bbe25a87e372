#pragma once
#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "base/files.h"

namespace blastcell::api {

// A multipart/form-data body of any size, kept in an unnamed file.
class Form {
 public:
  static constexpr size_t kMaxParts = 64;

  // `content_type` is the request's header. A malformed body is kBadInput.
  static Expected<Form> Read(const std::string& content_type, const Source& body,
                             const Path& scratch);
  // A part's bytes, valid for as long as the form is. Empty if there is no such part.
  [[nodiscard]] std::string_view Part(const std::string& name) const;
  [[nodiscard]] std::string FileName(const std::string& name) const;  // As the client gave it.

 private:
  std::shared_ptr<void> mapping_;
  std::map<std::string, std::string_view> parts_;
  std::map<std::string, std::string> file_names_;
};

}  // namespace blastcell::api
