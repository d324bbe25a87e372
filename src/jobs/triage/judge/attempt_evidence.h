#pragma once
#include "codec/describe.h"

// What the lab saw in one attempt. Every text is the guest's, and hostile.
namespace blastcell::triage {

enum class OutputStream { kStdout, kStderr };
BOOST_DESCRIBE_ENUM(OutputStream, kStdout, kStderr)

struct Oracle {
  std::optional<std::string> file;
  std::optional<std::string> output;
  std::optional<std::string> command;
  std::optional<std::string> callback;
  std::optional<std::variant<bool, std::string>> crash;
  std::optional<bool> hang;
  std::optional<std::string> regex;
  std::optional<std::string> not_output;
  std::optional<OutputStream> stream;
  std::optional<int> exit_status;
  std::optional<std::string> dns;
  std::optional<int> http_status;

  [[nodiscard]] bool ReadsOutput() const { return output || regex || not_output; }

  static void Annotate(codec::Notes<Oracle>& notes) {
    notes.About("A hit is an attempt in which all that is given here holds.");
    notes(&Oracle::file).About("This file exists in the target's guest.");
    notes(&Oracle::output).About("The PoC printed this.");
    notes(&Oracle::command).About("This command succeeds in the target's guest.");
    notes(&Oracle::callback).About("The target contacted this host or port.");
    notes(&Oracle::crash).About("The target crashed: in any way, or with this in the signature.");
    notes(&Oracle::hang).About("The service's health check fails, or else the PoC never ends.");
    notes(&Oracle::regex).About("The PoC printed something that matches this.");
    notes(&Oracle::not_output).About("The PoC did not print this.");
    notes(&Oracle::stream).About("The only stream that is searched.");
    notes(&Oracle::exit_status).About("The PoC ended with this status.");
    notes(&Oracle::dns).About("The target looked this name up.");
    notes(&Oracle::http_status).About("The last HTTP answer that the PoC got had this status.");
  }
};
BOOST_DESCRIBE_STRUCT(Oracle, (),
                      (file, output, command, callback, crash, hang, regex, not_output, stream,
                       exit_status, dns, http_status))

// How a command ended.
struct CommandEnd {
  int status = 0;  // As a shell gives it.
  std::optional<int> signal;
  bool timed_out = false;  // By the lab's clock.
  std::string last_words;  // The end of standard error, printable, and why it could not start.

  static void Annotate(codec::Notes<CommandEnd>& notes) { notes.HasDefaults(); }
};
BOOST_DESCRIBE_STRUCT(CommandEnd, (), (status, signal, timed_out, last_words))

struct PocRun : CommandEnd {
  std::string output;  // The end of standard output and standard error, as they arrived.
  std::string errors;  // The end of standard error.
  // The first line, anywhere in a stream, for the oracle's key of that name.
  std::optional<std::string> output_line;
  std::optional<std::string> regex_line;
  std::optional<std::string> not_output_line;
  std::optional<int> http_status;  // If the oracle asks, and there was an answer.
};
BOOST_DESCRIBE_STRUCT(PocRun, (CommandEnd),
                      (output, errors, output_line, regex_line, not_output_line, http_status))

struct ServiceState {
  std::string log;
  std::string exit_status;  // As its supervisor wrote it; empty while it runs.

  static void Annotate(codec::Notes<ServiceState>& notes) { notes.HasDefaults(); }
};
BOOST_DESCRIBE_STRUCT(ServiceState, (), (log, exit_status))

struct AttemptEvidence {
  // How it was set up.
  bool has_service = false;    // The target has processes of its own that wait for the PoC.
  bool has_peer = false;       // The PoC ran in another VM.
  bool emulated_smp = false;   // The target had several emulated CPUs.
  bool target_absent = false;  // The target had been taken away on purpose.
  int64_t timeout_seconds = 0;
  std::string go_module;  // The target, if it is linked into the PoC.

  std::optional<PocRun> poc;  // None in the control run.
  std::string console;
  bool kernel_died = false;  // So nothing more could be asked of the guest.
  // By process number: the signal, the program, the cgroup, an empty line and the backtrace.
  std::map<std::string, std::string> cores;
  std::vector<ServiceState> services;
  std::string sanitizer_log;   // What the PoC's processes have reported to a file.
  std::string health_failure;  // Empty if the health check passed or was not run.

  // Each of these is looked at only once the rest of the oracle holds.
  std::optional<bool> callback_reached;
  std::optional<std::string> looked_up;  // The name, or "".
  std::optional<bool> file_exists;
  std::optional<CommandEnd> oracle_command;

  // What went wrong in the lab.
  std::string network_problem;
  std::string lag;  // How the host fell behind.

  static void Annotate(codec::Notes<AttemptEvidence>& notes) { notes.HasDefaults(); }
};
BOOST_DESCRIBE_STRUCT(AttemptEvidence, (),
                      (has_service, has_peer, emulated_smp, target_absent, timeout_seconds,
                       go_module, poc, console, kernel_died, cores, services, sanitizer_log,
                       health_failure, callback_reached, looked_up, file_exists, oracle_command,
                       network_problem, lag))

}  // namespace blastcell::triage
