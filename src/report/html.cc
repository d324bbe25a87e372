#include "report/html.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "report/terminal.h"

namespace blastcell::report {
namespace {

bool IsLocalLink(std::string_view target) {
  return !target.starts_with('/') && target.find("..") == std::string_view::npos &&
         std::ranges::all_of(ReplaceAll(target, "%25", ""), [](unsigned char c) {
           return std::isalnum(c) != 0 || std::string_view("#/._-+~").find(c) != std::string::npos;
         });
}

}  // namespace

Html::Html(std::string_view text) : markup_(EscapeHtml(text)) {}

Html::Html(std::initializer_list<Html> parts) {
  for (const Html& part : parts) *this += part;
}

Html& Html::operator+=(const Html& more) {
  for (const auto& [offset, title] : more.sections_) {
    sections_.push_back({markup_.size() + offset, title});
  }
  markup_ += more.markup_;
  return *this;
}

Html Tag(Name name, const Attributes& attributes, const Html& content) {
  Html html;
  html.markup_ = Cat('<', name.text);
  for (const auto& [attribute, value] : attributes) {
    if (attribute.text == "href" && !IsLocalLink(value)) continue;
    html.markup_ += Cat(' ', attribute.text, "=\"", EscapeHtml(value), '"');
  }
  html.markup_ += Cat('>', content.markup_, "</", name.text, '>');
  return html;
}

Html Tag(Name name, const Html& content) { return Tag(name, {}, content); }

Html Link(std::string_view target, const Html& text) {
  return Tag("a", {{"href", ReplaceAll(target, "%", "%25")}}, text);
}

Html Code(std::string_view text) { return text.empty() ? Html() : Tag("code", text); }
Html Pre(std::string_view text) { return text.empty() ? Html() : Tag("pre", text); }
Html Muted(const Html& content) { return Tag("span", {{"class", "muted"}}, content); }

Html Badge(std::string_view text, Tone tone) {
  constexpr std::array kClasses = {"badge", "badge good", "badge warn", "badge bad"};
  return Tag("span", {{"class", kClasses.at(static_cast<size_t>(tone))}}, text);
}

Html Details(const Html& summary, const Html& content, bool open) {
  Attributes attributes;
  if (open) attributes.push_back({"open", ""});
  return Tag("details", attributes, {Tag("summary", summary), content});
}

Html Section(std::string_view title, const Html& content) {
  if (content.empty()) return {};
  Html section = Tag("section", {Tag("h2", title), content});
  section.sections_ = {{0, std::string(title)}};
  return section;
}

Html WithContents(const Html& body) {
  constexpr size_t kFewSections = 3;
  if (body.sections_.size() <= kFewSections) return body;
  Html links;
  Html sections;
  for (size_t n = 0; n < body.sections_.size(); ++n) {
    const auto& [start, title] = body.sections_[n];
    const size_t end =
        n + 1 < body.sections_.size() ? body.sections_[n + 1].offset : body.markup_.size();
    const std::string id = Cat("section-", n + 1);
    links += {Link("#" + id, Shorten(title, 60)), " "};
    sections += Tag("span", {{"id", id}}, {});
    sections.markup_ += body.markup_.substr(start, end - start);
  }
  Html lead;
  lead.markup_ = body.markup_.substr(0, body.sections_.front().offset);
  return {lead, Tag("nav", {{"aria-label", "Contents"}}, links), sections};
}

Html Table(const std::vector<std::string>& headings, const std::vector<Row>& rows) {
  if (rows.empty()) return {};
  Html head;
  for (const std::string& heading : headings) head += Tag("th", heading);
  Html body;
  for (size_t i = 0; i < std::min(rows.size(), kMaxRows); ++i) {
    Html cells;
    for (const Html& cell : rows[i]) cells += Tag("td", cell);
    body += Tag("tr", cells);
  }
  Html table = Tag("div", {{"class", "scroll"}},
                   Tag("table", {Tag("thead", Tag("tr", head)), Tag("tbody", body)}));
  if (rows.size() > kMaxRows) {
    table += Tag("p", Muted({rows.size() - kMaxRows, " more are in report.json."}));
  }
  return table;
}

Html Facts(const std::vector<std::pair<std::string, Html>>& facts) {
  Html list;
  for (const auto& [name, value] : facts) {
    if (!value.empty()) list += {Tag("dt", name), Tag("dd", value)};
  }
  return list.empty() ? Html() : Tag("dl", list);
}

Html TableOfFields(const std::vector<std::vector<codec::Field>>& objects) {
  if (objects.empty()) return {};
  std::vector<std::string> headings;
  std::vector<Row> rows(objects.size());
  for (size_t column = 0; column < objects[0].size(); ++column) {
    const auto has = [&](const auto& fields) { return !Plain(fields[column].view).empty(); };
    if (std::ranges::none_of(objects, has)) continue;
    std::ranges::replace(headings.emplace_back(objects[0][column].name), '_', ' ');
    for (size_t i = 0; i < std::min(rows.size(), kMaxRows); ++i) {
      rows[i].emplace_back(Shorten(Plain(objects[i][column].view), 400));
    }
  }
  return Table(headings, rows);
}

}  // namespace blastcell::report
