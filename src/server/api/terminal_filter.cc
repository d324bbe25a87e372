// The sequences are those of ECMA-48 and of xterm's ctlseqs.
#include "server/api/terminal_filter.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/text.h"

namespace blastcell::api {
namespace {

constexpr char kEscape = '\x1b';
constexpr std::string_view kReplacement = "\xef\xbf\xbd";
constexpr size_t kMaxSequenceBytes = 128;
constexpr size_t kMaxParameterDigits = 4;  // Some terminals loop as often as they are told.

// Plain letters, ASCII, no insert mode, the numeric keypad, and scrolling of the whole screen,
// which moves the cursor.
constexpr std::string_view kPlain =
    "\x1b[0m\x0f\x1b(B\x1b)B\x1b[4l\x1b>\x1b"
    "7\x1b[r\x1b"
    "8";

constexpr std::array kScreenModes = {47, 1047, 1049};  // The alternate screen.
constexpr std::array kOnByDefault = {7, 25};           // Wrapping, and a visible cursor.
// Cursor keys, reverse video, origin, blinking, side margins, the mouse and focus, bracketed paste,
// and drawing in one go.
constexpr std::array kOffByDefault = {1, 5, 6, 12, 69, 1000, 1002, 1003, 1004, 1006, 2004, 2026};

bool OneOf(char byte, std::string_view set) { return set.find(byte) != std::string_view::npos; }

bool Has(const auto& modes, int64_t mode) { return std::ranges::count(modes, mode) > 0; }

size_t CharacterLength(unsigned char first) { return first >= 0xf0 ? 4 : first >= 0xe0 ? 3 : 2; }

bool AreSmallNumbers(std::string_view parameters, std::string_view separators) {
  size_t digits = 0;
  return std::ranges::all_of(parameters, [&](char byte) {
    if (byte >= '0' && byte <= '9') return ++digits <= kMaxParameterDigits;
    digits = 0;
    return OneOf(byte, separators);
  });
}

// For CSI PARAMETERS LAST, where the parameters are plain numbers.
bool Draws(std::string_view parameters, char last) {
  if (last == 'J') return parameters.size() <= 1 && parameters < "3";  // 3: the scrollback.
  if (last == 'T') return parameters.find(';') == parameters.npos;     // More: mouse tracking.
  if (last == 'u') return parameters.empty();
  if (last == 'h' || last == 'l') return parameters == "4";  // Insert mode.
  // Moving the cursor; inserting, deleting, erasing and repeating; scrolling and its margins.
  return OneOf(last,
               "ABCDEFGHIZ`adef"
               "@KLMPXb"
               "Srs");
}

}  // namespace

std::string TerminalFilter::Feed(std::string_view bytes) {
  for (const char byte : bytes) Take(byte);
  return std::exchange(output_, {});
}

void TerminalFilter::Take(unsigned char byte) {
  if (state_ == State::kCharacter) {
    if ((byte & 0xc0) == 0x80) {
      pending_ += byte;
      if (pending_.size() == CharacterLength(pending_[0])) EndCharacter();
      return;
    }
    output_ += kReplacement;
    state_ = State::kText;
  }
  if (byte == kEscape) {  // It also ends a string, and the backslash of ST is then dropped.
    state_ = State::kEscape;
    pending_.clear();
  } else if (byte == 0x18 || byte == 0x1a) {  // Cancel.
    state_ = State::kText;
  } else if (state_ == State::kString) {
    // A line feed ends it too, so that a stray introducer does not swallow the session.
    if (byte == '\a' || byte == '\n') state_ = State::kText;
    if (byte == '\n') output_ += "\r\n";
  } else if (state_ == State::kText || byte < 0x20 || byte == 0x7f) {
    TakeText(byte);
  } else if (byte >= 0x80) {
    state_ = State::kText;
    TakeText(byte);
  } else if (byte < (state_ == State::kEscape ? 0x30 : 0x40)) {
    if (pending_.size() <= kMaxSequenceBytes) pending_ += byte;
  } else if (std::exchange(state_, State::kText) == State::kEscape) {
    EndEscape(byte);
  } else if (pending_.size() <= kMaxSequenceBytes) {
    EndControlSequence(byte);
  }
}

void TerminalFilter::TakeText(unsigned char byte) {
  if (byte >= 0xc2 && byte <= 0xf4) {
    state_ = State::kCharacter;
    pending_.assign(1, byte);
  } else if (byte >= 0x80) {
    output_ += kReplacement;
  } else if ((byte >= 0x20 && byte != 0x7f) || OneOf(byte, "\a\b\t\n\v\f\r\x0e\x0f")) {
    touched_ = touched_ || byte == 0x0e;  // Shifts to the other character set.
    output_ += byte;
  }
}

// Printable changes what is malformed, a C1 control, or turns the direction of text.
void TerminalFilter::EndCharacter() {
  output_ += Printable(pending_) == pending_ ? std::string_view(pending_) : kReplacement;
  state_ = State::kText;
}

void TerminalFilter::EndEscape(char last) {
  const bool bare = pending_.empty();
  if (bare && last == '[') {
    state_ = State::kControlSequence;
  } else if (bare && OneOf(last, "]PX^_k")) {  // OSC, DCS, SOS, PM, APC, and screen's title.
    state_ = State::kString;
  } else if (bare && last == 'c') {  // A full reset may take the scrollback along.
    output_ += Restore() + "\x1b[H\x1b[2J";
    modes_.clear();
  } else if ((bare && OneOf(last, "78DEM=>")) ||
             ((pending_ == "(" || pending_ == ")") && OneOf(last, "B0"))) {
    // Saving the cursor, moving by a line, the keypad; ASCII or line drawing.
    output_ += Cat(kEscape, pending_, last);
    touched_ = true;
  }
}

void TerminalFilter::EndControlSequence(char last) {
  const std::string_view body = pending_;
  if (body.starts_with('?')) {
    if (OneOf(last, "hl")) SetPrivateModes(body.substr(1), last == 'h');
    return;
  }
  const bool shapes_cursor =
      last == 'q' && body.ends_with(' ') && AreSmallNumbers(body.substr(0, body.size() - 1), "");
  const bool soft_reset = last == 'p' && body == "!";
  const bool colours = last == 'm' && AreSmallNumbers(body, ";:");
  if (shapes_cursor || soft_reset || colours || (AreSmallNumbers(body, ";") && Draws(body, last))) {
    output_ += Cat(kEscape, '[', body, last);
    touched_ = true;
    cursor_shaped_ = cursor_shaped_ || shapes_cursor;
    if (soft_reset) modes_[7] = false;  // In some terminals it turns wrapping off.
  }
}

void TerminalFilter::SetPrivateModes(std::string_view list, bool on) {
  if (!AreSmallNumbers(list, ";")) return;
  for (const std::string& number : Split(list, ';')) {
    const int64_t mode = ParseInteger(number).value_or(0);
    if (!Has(kScreenModes, mode) && !Has(kOnByDefault, mode) && !Has(kOffByDefault, mode)) continue;
    output_ += Cat("\x1b[?", mode, on ? 'h' : 'l');
    modes_[mode] = on;
    touched_ = true;
  }
}

std::string TerminalFilter::Restore() const {
  if (!touched_) return "";
  std::string undo;
  for (const auto& [mode, on] : modes_) {
    if (on != Has(kOnByDefault, mode)) undo += Cat("\x1b[?", mode, on ? 'l' : 'h');
  }
  return Cat(undo, kPlain, cursor_shaped_ ? "\x1b[0 q" : "");
}

}  // namespace blastcell::api
