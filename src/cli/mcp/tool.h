#pragma once
#include <functional>
#include <string>

#include "codec/json.h"

namespace blastcell::cli::mcp {

struct Result {
  std::string facts;      // Only ids, numbers and our own words.
  std::string untrusted;  // All that a guest or an input may have had a hand in.
};

struct Tool {
  std::string name;
  std::string description;
  bool read_only = false;
  codec::TypeGetter arguments = nullptr;
  std::function<Expected<Result>(const Json& arguments)> run;
};

// `run` takes a described struct.
template <typename Arguments, typename Run>
Tool MakeTool(std::string name, std::string description, bool read_only, Run run) {
  return {std::move(name), std::move(description), read_only, &codec::TypeOf<Arguments>,
          [run](const Json& sent) -> Expected<Result> {
            return run(TRY(codec::FromJson<Arguments>(sent, "arguments")));
          }};
}

}  // namespace blastcell::cli::mcp
