#pragma once
#include "server/client/messages/common.h"

// Commands in a guest. S stands for /v1/sandboxes/{id}.
namespace blastcell::api {

struct CommandRequest {
  std::optional<std::string> cmd;
  std::optional<std::vector<std::string>> argv;
  bool argv_base64 = false;
  std::map<std::string, std::string> env;
  std::optional<std::string> user;
  std::string cwd;
  double timeout_seconds = 0;

  static void Annotate(codec::Notes<CommandRequest>& notes) {
    notes.HasDefaults();
    notes(&CommandRequest::cmd).Size(1).About("A shell command; or else argv.");
    notes(&CommandRequest::argv).Size(1);
    notes(&CommandRequest::argv_base64).About("The words of argv are in Base64.");
    notes(&CommandRequest::timeout_seconds).Range(0, kLongestSeconds).About("0: none.");
  }
};
BOOST_DESCRIBE_STRUCT(CommandRequest, (), (cmd, argv, argv_base64, env, user, cwd, timeout_seconds))

// POST S/exec and S/exec/stream
struct ExecRequest : CommandRequest {
  static constexpr char kBase64[] = "base64";

  std::string stdin_;
  std::string encoding = "utf-8";

  static void Annotate(codec::Notes<ExecRequest>& notes) {
    notes(&ExecRequest::encoding).OneOf({"utf-8", kBase64}).About("Of stdin and of the output.");
  }
};
BOOST_DESCRIBE_STRUCT(ExecRequest, (CommandRequest), (stdin_, encoding))

enum class CommandEnding { kExited, kSignaled, kTimedOut, kNotStarted };
BOOST_DESCRIBE_ENUM(CommandEnding, kExited, kSignaled, kTimedOut, kNotStarted)

struct CommandEnd {
  int exit_code = 0;
  CommandEnding ending = CommandEnding::kNotStarted;
  bool timed_out = false;
  uint64_t duration_ms = 0;
  std::optional<std::string> reason;

  static void Annotate(codec::Notes<CommandEnd>& notes) {
    notes(&CommandEnd::exit_code).About("As a shell would give it; 124 after a timeout.");
    notes(&CommandEnd::reason).About("Why it did not start.");
  }
};
BOOST_DESCRIBE_STRUCT(CommandEnd, (), (exit_code, ending, timed_out, duration_ms, reason))

struct ExecResult : CommandEnd {
  std::string stdout_;
  std::string stderr_;
  bool truncated = false;
};
BOOST_DESCRIBE_STRUCT(ExecResult, (CommandEnd), (stdout_, stderr_, truncated))

struct OutputChunk {
  std::string chunk;
};
BOOST_DESCRIBE_STRUCT(OutputChunk, (), (chunk))

inline constexpr Event<OutputChunk> kStdoutEvent{"stdout"};
inline constexpr Event<OutputChunk> kStderrEvent{"stderr"};
inline constexpr Event<CommandEnd> kExitEvent{"exit"};

// GET S/exec/pty
struct TerminalQuery {
  int64_t rows = 24;
  int64_t cols = 80;
  std::optional<std::string> cmd;
  std::string user = "root";
  std::string term = "xterm-256color";
  bool filter = false;
  std::optional<std::string> session;

  static void Annotate(codec::Notes<TerminalQuery>& notes) {
    notes.HasDefaults();
    notes(&TerminalQuery::cmd).About("By default, a login shell.");
    notes(&TerminalQuery::session)
        .Size(1, 64)
        .About("With a name, the terminal outlives this call, and the same name attaches to it.");
  }
};
BOOST_DESCRIBE_STRUCT(TerminalQuery, (), (rows, cols, cmd, user, term, filter, session))

// GET S/exec/ws
struct PipesQuery {
  bool delete_ = false;

  static void Annotate(codec::Notes<PipesQuery>& notes) { notes.HasDefaults(); }
};
BOOST_DESCRIBE_STRUCT(PipesQuery, (), (delete_))

// The first message on that WebSocket.
struct PipesRequest : CommandRequest {
  bool with_input = false;
};
BOOST_DESCRIBE_STRUCT(PipesRequest, (CommandRequest), (with_input))

struct TerminalSize {
  int64_t rows = 24;
  int64_t cols = 80;

  static void Annotate(codec::Notes<TerminalSize>& notes) { notes.HasDefaults(); }
};
BOOST_DESCRIBE_STRUCT(TerminalSize, (), (rows, cols))

// A later text message from the caller, on either WebSocket.
struct CommandControl {
  std::optional<std::string> stdin_;
  std::optional<bool> eof;
  std::optional<TerminalSize> resize;
};
BOOST_DESCRIBE_STRUCT(CommandControl, (), (stdin_, eof, resize))

struct CommandExit : CommandEnd {
  int exit = 0;

  static void Annotate(codec::Notes<CommandExit>& notes) {
    notes(&CommandExit::exit).About("The same as exit_code.");
  }
};
BOOST_DESCRIBE_STRUCT(CommandExit, (CommandEnd), (exit))

// The only text message to the caller, and the last of all.
using LastMessage = std::variant<CommandExit, Refusal>;

}  // namespace blastcell::api
