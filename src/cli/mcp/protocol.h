#pragma once
#include <vector>

#include "cli/mcp/tool.h"

// The Model Context Protocol's tools, as JSON-RPC with one message to a line.
namespace blastcell::cli::mcp {

inline constexpr size_t kMaxMessageBytes = 1 << 20;
inline constexpr size_t kMaxUntrustedBytes = 16 << 10;

// The reply to one message. Empty for a notification.
std::string Answer(std::string_view message, const std::vector<Tool>& tools);

}  // namespace blastcell::cli::mcp
