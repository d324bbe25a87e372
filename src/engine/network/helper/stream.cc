#include "engine/network/helper/stream.h"

#include "engine/network/helper/bytes.h"

namespace blastcell::network::helper {

void Stream::Layer(std::unique_ptr<Transport> transport) {
  transport_ = layers_.emplace_back(std::move(transport)).get();
}

void Stream::ForwardTo(Transport& onward) {
  onward_ = &onward;
  unforwarded_ = buffered();
}

bool Stream::Fill() {
  if (!unforwarded_.empty() && !onward_->Write(std::exchange(unforwarded_, {}))) ended_ = true;
  if (ended_) return false;
  char chunk[32 << 10];
  const std::string_view fresh(chunk, transport_->Read(chunk));
  buffer_.erase(0, std::exchange(start_, 0)).append(fresh);
  if (onward_ != nullptr) unforwarded_ = fresh;
  ended_ = fresh.empty();
  return !ended_;
}

std::string_view Stream::Peek(size_t least) {
  while (buffered().size() < least && Fill()) {
  }
  return buffered();
}

std::string Stream::Take(size_t most) {
  std::string taken(buffered().substr(0, most));
  start_ += taken.size();
  return taken;
}

std::optional<std::string> Stream::RawLine() {
  for (size_t searched = 0;;) {
    const size_t end = buffered().find('\n', searched);
    if (end != std::string_view::npos) return Take(end + 1);
    searched = buffered().size();
    if (searched >= kMaxLineBytes || !Fill()) break;
  }
  if (buffered().empty()) return std::nullopt;
  return Take(kMaxLineBytes);
}

std::optional<std::string> Stream::Line() {
  auto line = RawLine();
  if (line) line->erase(line->find_last_not_of("\r\n") + 1);
  return line;
}

bool Stream::Read(uint64_t count, const Consumer& consumer) {
  while (count > 0) {
    const std::string_view part = Peek().substr(0, count);
    if (part.empty()) return false;
    consumer(part);
    start_ += part.size();
    count -= part.size();
  }
  return true;
}

std::optional<std::string> Stream::ReadMessage(uint64_t count) {
  std::string kept;
  const auto keep = [&](std::string_view part) {
    kept += part.substr(0, kMaxLineBytes - kept.size());
  };
  if (!Read(count, keep)) return std::nullopt;
  return kept;
}

Command::Command(std::string_view line) {
  Cursor cursor(line);
  verb = cursor.Until(' ');
  for (char& c : verb) c = std::toupper(static_cast<unsigned char>(c));
  argument = cursor.rest();
}

}  // namespace blastcell::network::helper
