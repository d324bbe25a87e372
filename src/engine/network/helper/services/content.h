#pragma once
#include <string>
#include <string_view>

// Small, valid and harmless files of the kind that a client seems to expect.
namespace blastcell::network::helper {

struct Content {
  std::string type;
  std::string bytes;
};

Content Page(std::string_view title);
// By the name's ending. With an unknown one it is a shell script, which works whether it is run or
// piped into a shell.
Content ContentForFile(std::string_view path);
Content ContentForRequest(std::string_view method, std::string_view host, std::string_view path,
                          std::string_view user_agent);

}  // namespace blastcell::network::helper
