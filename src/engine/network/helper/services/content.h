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
// piped into a shell. `marked` is as in protocol/marks.h.
Content ContentForFile(std::string_view path, bool marked);
Content ContentForRequest(std::string_view method, std::string_view host, std::string_view path,
                          std::string_view user_agent, bool marked);

}  // namespace blastcell::network::helper
