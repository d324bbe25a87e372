#pragma once
#include <map>
#include <string>
#include <string_view>

namespace blastcell::api {

// Makes a guest's output safe for a UTF-8 terminal. Text passes, and so does what a full-screen
// program needs to draw and to read keys and the mouse. All else is dropped: the clipboard, titles,
// links, images, palettes, window control, erasing the scrollback, and every query.
//
// A sequence is passed on only whole, and rebuilt from its parsed parts, so the terminal cannot
// read it otherwise than we did.
class TerminalFilter {
 public:
  std::string Feed(std::string_view bytes);  // Any piece of the stream.
  // What undoes the modes that the guest has left on.
  [[nodiscard]] std::string Restore() const;

 private:
  enum class State { kText, kCharacter, kEscape, kControlSequence, kString };
  void Take(unsigned char byte);
  void TakeText(unsigned char byte);
  void EndCharacter();
  void EndEscape(char last);
  void EndControlSequence(char last);
  void SetPrivateModes(std::string_view list, bool on);

  State state_ = State::kText;
  std::string pending_;  // Of the unfinished character or sequence.
  std::string output_;
  std::map<int, bool> modes_;  // The private ones that the guest has set or reset.
  bool touched_ = false;       // Whether any sequence has passed.
  bool cursor_shaped_ = false;
};

}  // namespace blastcell::api
