#include "server/api/multipart.h"

#include <sys/mman.h>

#include "base/text.h"

namespace blastcell::api {
namespace {

constexpr size_t kMaxPartHead = 8 << 10;

// A header's pieces. A semicolon within quotes belongs to its value.
std::vector<std::string> Pieces(std::string_view header) {
  std::vector<std::string> pieces(1);
  bool quoted = false;
  for (const char c : header) {
    if (c == '"') quoted = !quoted;
    if (c == ';' && !quoted) {
      pieces.emplace_back();
    } else {
      pieces.back() += c;
    }
  }
  return pieces;
}

// The value of `name` in a header such as: form-data; name="rootfs"
std::string Parameter(std::string_view header, std::string_view name) {
  for (const std::string& piece : Pieces(header)) {
    const std::string_view pair = Trim(piece);
    if (!Lower(pair).starts_with(Cat(name, "="))) continue;
    std::string_view value = pair.substr(name.size() + 1);
    if (value.size() >= 2 && value.starts_with('"')) value = value.substr(1, value.size() - 2);
    return std::string(value);
  }
  return "";
}

}  // namespace

Expected<Form> Form::Read(const std::string& content_type, const Source& body,
                          const Path& scratch) {
  const Failure malformed = Fail(Fault::kBadInput, "the body is not whole multipart/form-data");
  const std::string boundary = Parameter(content_type, "boundary");
  if (boundary.empty() || boundary.size() > 70) return malformed;
  const Fd file = TRY(UnnamedFile(scratch));
  TRY(WriteAll(file.get(), "\r\n"));  // The first delimiter then looks like the others.
  const size_t size = 2 + TRY(Pump(body, SinkTo(file.get())));
  void* bytes = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.get(), 0);
  if (bytes == MAP_FAILED) return FailErrno("cannot map an upload");
  Form form;
  form.mapping_.reset(bytes, [size](void* start) { munmap(start, size); });

  const std::string delimiter = "\r\n--" + boundary;
  const std::string_view all(static_cast<const char*>(bytes), size);
  size_t at = all.find(delimiter);
  for (size_t count = 0; at != std::string_view::npos && count <= kMaxParts; ++count) {
    const size_t start = at + delimiter.size();
    if (all.substr(start).starts_with("--")) return form;
    at = all.find(delimiter, start);
    const std::string_view part = all.substr(start, at - start);
    const size_t blank = part.substr(0, kMaxPartHead).find("\r\n\r\n");
    if (blank == std::string_view::npos) break;
    for (const std::string& line : Split(part.substr(0, blank), '\n')) {
      if (Lower(line).starts_with("content-disposition:")) {
        form.entries_.push_back(
            {Parameter(line, "name"), Parameter(line, "filename"), part.substr(blank + 4)});
        break;
      }
    }
  }
  return malformed;
}

std::vector<Form::Entry> Form::All(const std::string& name) const {
  std::vector<Entry> all = entries_;
  std::erase_if(all, [&](const Entry& entry) { return entry.name != name; });
  return all;
}

std::string_view Form::Part(const std::string& name) const {
  const std::vector<Entry> all = All(name);
  return all.empty() ? std::string_view() : all.back().bytes;
}

}  // namespace blastcell::api
