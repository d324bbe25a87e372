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

  // For a terminal or a log: a step's text, and "KIND: TEXT" for the others.
  [[nodiscard]] std::string Line() const {
    return kind == ProgressKind::kStep ? text : codec::WordFor(kind) + ": " + text;
  }
};
BOOST_DESCRIBE_STRUCT(ProgressEvent, (), (kind, text))

// kFinish: wrap up now, with a full report. kCancel: return Fault::kCancelled.
enum class Request { kNone, kFinish, kCancel };
BOOST_DESCRIBE_ENUM(Request, kNone, kFinish, kCancel)

}  // namespace blastcell::model
