#pragma once
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "client/private_server.h"

namespace blastcell::cli {

inline constexpr int kExitOk = 0;
inline constexpr int kExitMatched = 1;  // --fail-on.
inline constexpr int kExitBadInput = 2;
inline constexpr int kExitLabFailed = 3;
int ExitStatusOf(const Error& error);

// A line of progress on standard error, made printable. It is a Progress.
void Say(std::string_view line);
// Results on standard output, byte for byte: the caller makes a guest's text Printable.
void Print(std::string_view text);
void PrintJson(const Json& document);
// Aligned columns, the first row being the heading. Cells are made printable.
void PrintTable(const std::vector<std::vector<std::string>>& rows);

// What a running command is given.
class Session {
 public:
  explicit Session(bool json) : json_(json) {}
  [[nodiscard]] bool json() const { return json_; }  // --json

  // The server, started if need be. The first call decides.
  Expected<client::Client*> Api(client::Need need = client::Need::kSameSettings);
  // Says once, on standard error, if guests run without hardware isolation. Call it before a
  // guest starts and again after: a new host finds out only with its first guest.
  void NoteIsolation();

 private:
  bool json_;
  bool isolation_known_ = false;
  std::unique_ptr<client::Client> client_;
};

// While it lives, SIGINT, SIGTERM and SIGHUP run `cleanup` on another thread, for at most ten
// seconds, and then end the process by that signal.
class OnInterrupt {
 public:
  explicit OnInterrupt(std::function<void()> cleanup);
  OnInterrupt(const OnInterrupt&) = delete;
  ~OnInterrupt();

 private:
  std::function<void()> cleanup_;
};

}  // namespace blastcell::cli
