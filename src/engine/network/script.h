#pragma once
#include <cstdint>
#include <string>
#include <vector>

// A parsed profile. In each list the first rule that matches decides; patterns may hold `*`.
namespace blastcell::network {

struct DnsRule {
  std::string name;
  bool nxdomain = false;
  std::vector<std::string> addresses;  // In place of the made-up ones.
  std::vector<std::string> txt;
  void Fields(auto& field) { field(name, nxdomain, addresses, txt); }
};

struct HttpRule {
  std::string scheme;  // Empty: both.
  std::string host;
  uint16_t port = 0;   // 0: any.
  std::string path;    // Matched with the query and without it.
  std::string method;  // Empty: any.
  int status = 200;
  std::vector<std::string> headers;  // "Name: value"
  bool has_body = false;             // Otherwise one is made up.
  std::string body;
  void Fields(auto& field) {
    field(scheme, host, port, path, method, status, headers, has_body, body);
  }
};

struct PortRule {
  std::string protocol;  // "tcp", "udp", or empty for both.
  std::string host;
  uint16_t port = 0;  // 0: any.
  bool refuse = false;
  std::string service;  // The TCP service to play, whatever the port and the first bytes.
  std::string body;     // Sent on connecting, or in answer to each datagram.
  void Fields(auto& field) { field(protocol, host, port, refuse, service, body); }
};

struct Script {
  std::vector<DnsRule> dns;
  std::vector<HttpRule> http;
  std::vector<PortRule> ports;
  void Fields(auto& field) { field(dns, http, ports); }
};

}  // namespace blastcell::network
