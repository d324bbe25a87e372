#pragma once
#include "codec/describe.h"

// What passes between a running job and those who wait for it.
namespace blastcell::model {

enum class ProgressKind {
  kStep,     // What the lab is doing.
  kWaiting,  // Why the job has not begun.
  kProcess,  // A program that started in the guest.
  kNetwork,  // Something that the guest sent.
};
BOOST_DESCRIBE_ENUM(ProgressKind, kStep, kWaiting, kProcess, kNetwork)

struct ProgressEvent {
  ProgressKind kind = ProgressKind::kStep;
  std::string text;
  std::optional<int64_t> pid;
  std::optional<std::string> host;
  std::optional<int64_t> port;
  std::optional<uint64_t> number;
  std::optional<uint64_t> total;

  // For a terminal or a log: a step's text, and "KIND: TEXT" for the others.
  [[nodiscard]] std::string Line() const;
  // The event behind a line that an earlier release stored as text alone.
  static ProgressEvent FromLine(std::string_view line);
  // The same with its texts printable and short, since a guest may have chosen them.
  [[nodiscard]] ProgressEvent Bounded() const;

  static void Annotate(codec::Notes<ProgressEvent>& notes);
};
BOOST_DESCRIBE_STRUCT(ProgressEvent, (), (kind, text, pid, host, port, number, total))

// The data of the API's `progress` events.
struct ProgressMessage : ProgressEvent {
  std::string line;

  static ProgressMessage Of(const ProgressEvent& event) { return {event, event.Line()}; }

  static void Annotate(codec::Notes<ProgressMessage>& notes);
};
BOOST_DESCRIBE_STRUCT(ProgressMessage, (ProgressEvent), (line))

// kFinish: wrap up now, with a full report. kCancel: return Fault::kCancelled.
enum class Request { kNone, kFinish, kCancel };
BOOST_DESCRIBE_ENUM(Request, kNone, kFinish, kCancel)

}  // namespace blastcell::model
