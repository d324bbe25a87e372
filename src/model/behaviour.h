#pragma once
#include "model/envelope.h"
#include "model/finding.h"

// What a traced program did, as reports give it. Every text is the guest's, made valid UTF-8. Times
// are milliseconds on the guest's clock since the program started, and a `process` is the `id` of
// one of the `processes`.
namespace blastcell::model {

enum class RunEnding { kExited, kSignaled, kTimedOut, kGuestLost, kNotStarted };
BOOST_DESCRIBE_ENUM(RunEnding, kExited, kSignaled, kTimedOut, kGuestLost, kNotStarted)

struct Run {
  RunEnding ending = RunEnding::kNotStarted;
  codec::Nullable<int> exit_code;
  codec::Nullable<int> signal;
  std::string stdout_;
  std::string stderr_;
  int64_t duration_ms = 0;

  static void Annotate(codec::Notes<Run>& notes) { notes.Name("TracedRun"); }
};
BOOST_DESCRIBE_STRUCT(Run, (), (ending, exit_code, signal, stdout_, stderr_, duration_ms))

// Who started a process's first ancestor. A service is one such as cron, and a trigger is the
// lab, as it sets off what the sample has installed.
enum class ProcessOrigin { kSample, kService, kKernel, kBoot, kTrigger };
BOOST_DESCRIBE_ENUM(ProcessOrigin, kSample, kService, kKernel, kBoot, kTrigger)

struct Process {
  int id = 0;
  codec::Nullable<int> parent;
  uint32_t pid = 0;
  uint32_t uid = 0;
  uint32_t euid = 0;
  std::string exe;
  std::vector<std::string> argv;
  std::string cwd;
  ProcessOrigin origin = ProcessOrigin::kSample;
  bool forked = false;
  int64_t start_ms = 0;
  codec::Nullable<int64_t> end_ms;
  std::optional<int> exit_code;
  std::optional<int> signal;
  std::optional<bool> argv_cut;
  std::optional<std::string> emulator;
  std::optional<std::string> alias;

  static void Annotate(codec::Notes<Process>& notes) {
    notes.Name("TracedProcess");
    notes.About("One program that ran. A second program in the same process is its child.");
    notes(&Process::forked).About("It still runs its parent's program.");
    notes(&Process::emulator).About("What really runs a program for another processor.");
    notes(&Process::alias).About("What it calls itself, if that is not its program's name.");
  }
};
BOOST_DESCRIBE_STRUCT(Process, (),
                      (id, parent, pid, uid, euid, exe, argv, cwd, origin, forked, start_ms, end_ms,
                       exit_code, signal, argv_cut, emulator, alias))

enum class ChangeKind { kCreated, kModified, kDeleted };
BOOST_DESCRIBE_ENUM(ChangeKind, kCreated, kModified, kDeleted)

enum class ChangeAspect { kContent, kMode, kOwner, kTimes, kAttributes };
BOOST_DESCRIBE_ENUM(ChangeAspect, kContent, kMode, kOwner, kTimes, kAttributes)

enum class ChangeSource { kDisk, kTrace };
BOOST_DESCRIBE_ENUM(ChangeSource, kDisk, kTrace)

enum class ChangedType { kFile, kFolder, kLink, kSpecial };
BOOST_DESCRIBE_ENUM(ChangedType, kFile, kFolder, kLink, kSpecial)

struct FileChange {
  std::string path;
  ChangeKind change = ChangeKind::kCreated;
  codec::Nullable<std::string> sha256;
  ChangedType type = ChangedType::kFile;
  ChangeSource source = ChangeSource::kTrace;
  bool transient = false;
  codec::Nullable<int> process;
  std::optional<int64_t> time_ms;
  std::optional<std::string> stored;
  std::optional<uint64_t> size;
  std::optional<std::string> mode;
  std::optional<uint32_t> uid;
  std::optional<std::string> mtime;
  std::optional<std::vector<ChangeAspect>> aspects;
  std::optional<std::string> target;
  std::optional<std::string> preview;
  std::optional<std::string> diff;

  static void Annotate(codec::Notes<FileChange>& notes) {
    notes(&FileChange::preview).About("The start of a new text file.");
    notes(&FileChange::diff)
        .About("The lines that a text file lost, after -, and gained, after +.");
    notes(&FileChange::sha256).Sha256();
    notes(&FileChange::source)
        .About("What is read from the disk does not rest on the guest's word.");
    notes(&FileChange::transient).About("It was made and deleted within the run.");
    notes(&FileChange::stored).About("The file of the evidence that holds its content.");
  }
};
BOOST_DESCRIBE_STRUCT(FileChange, (),
                      (path, change, sha256, type, source, transient, process, time_ms, stored,
                       size, mode, uid, mtime, aspects, target, preview, diff))

struct FileRead {
  std::string path;
  codec::Nullable<int> process;
  int64_t time_ms = 0;

  static void Annotate(codec::Notes<FileRead>& notes) {
    notes.About("The first time that a file outside /usr was opened for reading.");
  }
};
BOOST_DESCRIBE_STRUCT(FileRead, (), (path, process, time_ms))

enum class SocketAction { kConnect, kSend, kBind, kListen };
BOOST_DESCRIBE_ENUM(SocketAction, kConnect, kSend, kBind, kListen)

enum class SocketProtocol { kTcp, kUdp, kIcmp, kRaw, kUnix };
BOOST_DESCRIBE_ENUM(SocketProtocol, kTcp, kUdp, kIcmp, kRaw, kUnix)

struct SocketUse {
  codec::Nullable<int> process;
  SocketAction action = SocketAction::kConnect;
  SocketProtocol protocol = SocketProtocol::kTcp;
  std::string address;
  int port = 0;
  uint64_t count = 1;
  int64_t time_ms = 0;
};
BOOST_DESCRIBE_STRUCT(SocketUse, (), (process, action, protocol, address, port, count, time_ms))

struct Refusal {
  codec::Nullable<int> process;
  std::string text;

  static void Annotate(codec::Notes<Refusal>& notes) {
    notes.About("Something that a process had no permission for.");
  }
};
BOOST_DESCRIBE_STRUCT(Refusal, (), (process, text))

enum class RuleSource { kBlastcell, kSigma, kYara };
BOOST_DESCRIBE_ENUM(RuleSource, kBlastcell, kSigma, kYara)

struct SignatureMatch {
  std::string text;
  codec::Nullable<int> process;
  int64_t time_ms = 0;
};
BOOST_DESCRIBE_STRUCT(SignatureMatch, (), (text, process, time_ms))

struct Signature : Finding {
  std::vector<std::string> attack;
  std::string tactic;
  std::string description;
  RuleSource source = RuleSource::kBlastcell;
  std::string author;
  uint64_t matches = 0;
  std::vector<SignatureMatch> evidence;
  std::optional<bool> telltale;

  static void Annotate(codec::Notes<Signature>& notes) {
    notes(&Signature::telltale).About("Ordinary software has no use for this act.");
    notes(&Signature::attack).About("ATT&CK techniques, such as T1053.003.");
    notes(&Signature::evidence).Size(1).About("The first matches.");
  }
};
BOOST_DESCRIBE_STRUCT(Signature, (Finding),
                      (attack, tactic, description, source, author, matches, evidence, telltale))

struct Behaviour {
  std::vector<Signature> signatures;
  Run run;
  std::vector<Process> processes;
  std::vector<FileChange> files;
  std::vector<SocketUse> sockets;
  std::vector<Refusal> refusals;
  std::optional<std::vector<FileRead>> reads;
};
BOOST_DESCRIBE_STRUCT(Behaviour, (), (signatures, run, processes, files, sockets, refusals, reads))

// One command's behaviour, and whether the record of it is complete.
struct TracedCommand : Coverage, Behaviour {};
BOOST_DESCRIBE_STRUCT(TracedCommand, (Coverage, Behaviour), ())

}  // namespace blastcell::model
