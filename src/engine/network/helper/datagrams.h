#pragma once
#include <map>
#include <optional>

#include "engine/network/helper/world.h"

namespace blastcell::network::helper {

// A transfer of TFTP.
struct TftpState {
  Receipt receipt;
  bool uploading = false;
  std::string content;  // Of a download.
  uint16_t block = 0;   // The last that was received.
};

// The datagrams between one port of the guest and one endpoint.
struct Exchange : Flow {
  using Flow::Flow;
  TftpState tftp;
};

// The payload to answer with, if any.
using Reply = std::optional<std::string>;

// Answers UDP. Not thread-safe.
class Datagrams {
 public:
  struct Outcome {
    bool refused = false;
    Reply reply;
    Endpoint from, to;
  };
  explicit Datagrams(World& world) : world_(world) {}
  Outcome Handle(const Endpoint& guest, const Endpoint& target, std::string_view payload);

 private:
  World& world_;
  std::map<std::pair<Endpoint, Endpoint>, Exchange> exchanges_;
};

}  // namespace blastcell::network::helper
