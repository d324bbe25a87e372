#include "model/progress.h"

#include "base/text.h"

namespace blastcell::model {

std::string ProgressEvent::Line() const {
  return kind == ProgressKind::kStep ? text : codec::WordFor(kind) + ": " + text;
}

ProgressEvent ProgressEvent::FromLine(std::string_view line) {
  const size_t colon = line.find(": ");
  const auto kind = codec::FromWord<ProgressKind>(line.substr(0, colon));
  if (colon == std::string_view::npos || !kind || kind == ProgressKind::kStep) {
    return {.text = std::string(line)};
  }
  return {.kind = *kind, .text = std::string(line.substr(colon + 2))};
}

ProgressEvent ProgressEvent::Bounded() const {
  constexpr size_t kMaxTextBytes = 1000;
  constexpr size_t kMaxHostBytes = 255;
  ProgressEvent bounded = *this;
  bounded.text = Printable(std::string_view(text).substr(0, kMaxTextBytes));
  if (host) bounded.host = Printable(std::string_view(*host).substr(0, kMaxHostBytes));
  return bounded;
}

void ProgressEvent::Annotate(codec::Notes<ProgressEvent>& notes) {
  // A server of an earlier release sends `line` alone.
  notes(&ProgressEvent::kind).Defaulted();
  notes(&ProgressEvent::text).Defaulted().About("For a person. Indicators in it are defanged.");
  notes(&ProgressEvent::pid).About("Of a process, in the guest.");
  notes(&ProgressEvent::host).About("The name or address that the guest asked for, not defanged.");
  notes(&ProgressEvent::number).About("How far a step that counts has come, out of `total`.");
}

void ProgressMessage::Annotate(codec::Notes<ProgressMessage>& notes) {
  notes.Name("Progress");
  notes(&ProgressMessage::line).About("A step's text, and `KIND: TEXT` for the other kinds.");
}

}  // namespace blastcell::model
