#pragma once
#include <concepts>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "model/envelope.h"
#include "model/traffic.h"

// Self-contained pages in which text can never become markup:
//
//   Html row = Tag("p", {{"class", "muted"}}, {"It ran ", Code(command)});
//   return Page(report, codec::ViewOf(report.environment), "Title", Section("Steps", row));
namespace blastcell::report {

// The name of an element or attribute. Only a constant converts to it.
struct Name {
  consteval Name(const char* literal) : text(literal) {}
  std::string_view text;
};
struct Attribute {
  Name name;
  std::string value;
};
using Attributes = std::vector<Attribute>;

// A piece of a page. Strings and numbers convert to it, as text.
class Html {
 public:
  Html() = default;
  Html(std::string_view text);
  Html(const std::string& text) : Html(std::string_view(text)) {}
  Html(const char* text) : Html(std::string_view(text)) {}
  Html(std::integral auto number) : markup_(std::to_string(number)) {}
  Html(std::initializer_list<Html> parts);
  Html& operator+=(const Html& more);
  [[nodiscard]] bool empty() const { return markup_.empty(); }
  [[nodiscard]] const std::string& markup() const { return markup_; }

 private:
  friend Html Tag(Name name, const Attributes& attributes, const Html& content);
  friend Html Section(std::string_view title, const Html& content);
  friend Html WithContents(const Html& body);

  struct SectionStart {
    size_t offset = 0;  // In `markup_`.
    std::string title;
  };
  std::string markup_;
  std::vector<SectionStart> sections_;  // Those that lie within no other element.
};

// SVG elements work too. An `href` that is not "#fragment" or a plain relative path is dropped.
// The policy allows no script and no `style` attribute: use classes (report/page.cc).
Html Tag(Name name, const Attributes& attributes, const Html& content);
Html Tag(Name name, const Html& content);

enum class Tone { kNeutral, kGood, kWarn, kBad };
using Row = std::vector<Html>;
inline constexpr size_t kMaxRows = 500;

// To "#fragment", or to a file beside the page.
Html Link(std::string_view target, const Html& text);
Html Code(std::string_view text);
Html Pre(std::string_view text);  // Keeps lines.
Html Muted(const Html& content);
Html Badge(std::string_view text, Tone tone);
Html Details(const Html& summary, const Html& content, bool open = false);
// These are empty if they have nothing to show.
Html Section(std::string_view title, const Html& content);
Html Table(const std::vector<std::string>& headings, const std::vector<Row>& rows);  // kMaxRows.
Html Facts(const std::vector<std::pair<std::string, Html>>& facts);  // Skips empty values.
// One row for each object of `list`, and a column for each of `members` that any of them has.
Html TableOfFields(const std::vector<std::vector<codec::Field>>& objects);
template <typename T, typename... Members>
Html TableOf(const std::vector<T>& list, Members... members) {
  std::vector<std::vector<codec::Field>> objects;
  objects.reserve(list.size());
  for (const T& object : list) objects.push_back(codec::FieldsOf(object, members...));
  return TableOfFields(objects);
}

// Puts a table of contents before the first section, if there are more than a few.
Html WithContents(const Html& body);

// The `network` of any report.
Html NetworkSection(const model::Traffic& traffic);
// The whole document: `title` and `badge`, the report's problems, `body`, and its environment.
// `css` is added to the shared style sheet.
std::string Page(const model::Envelope& report, codec::View environment, std::string_view title,
                 const Html& body, const Html& badge = {}, Name css = "",
                 const char* failure = "The lab failed");
// A page that is shown without its files. `place` gives each file's address, or "" to unlink it.
std::string Relink(std::string_view page,
                   const std::function<std::string(std::string_view file)>& place);

}  // namespace blastcell::report
