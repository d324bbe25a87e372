#include <openssl/sha.h>

#include <algorithm>

#include "base/hash.h"
#include "base/text.h"
#include "report/html.h"
#include "report/terminal.h"

namespace blastcell::report {
namespace {

constexpr std::string_view kStyle = R"css(
:root { color-scheme: light dark; --page: #fff; --panel: #f5f6f8; --ink: #1b1f24; --muted: #5b6470;
  --line: #d9dde3; --accent: #1d5fc2; --good: #17703a; --warn: #8f5a00; --bad: #b8231c }
@media (prefers-color-scheme: dark) { :root { --page: #14171b; --panel: #1e2228; --ink: #e4e7eb;
  --muted: #9aa4b0; --line: #343a43; --accent: #7db1ff; --good: #63cf8a; --warn: #e8b44f;
  --bad: #ff8a80 } }
* { box-sizing: border-box }
body { max-width: 72rem; margin: 0 auto; padding: 1.5rem 1.25rem 4rem; background: var(--page);
  color: var(--ink); font: 15px/1.5 system-ui, sans-serif; overflow-wrap: break-word }
h1 { margin: 0 0 1rem; font-size: 1.6rem } h1 .badge { margin-left: .6rem; font-size: 1rem }
h2 { margin: 2rem 0 .75rem; padding-bottom: .3rem; border-bottom: 1px solid var(--line);
  font-size: 1.15rem }
h3 { margin: 1.1rem 0 .3rem; font-size: 1rem }
a[href] { color: var(--accent) }
nav { display: flex; flex-wrap: wrap; gap: .1rem 1rem; margin: 1rem 0; font-size: 14px }
code, pre { font: 13px/1.45 ui-monospace, monospace }
pre { max-height: 26rem; margin: .5rem 0; padding: .7rem; overflow: auto; border-radius: 6px;
  background: var(--panel); white-space: pre-wrap }
.scroll { overflow-x: auto }
table { width: 100%; border-collapse: collapse; font-size: 14px }
th, td { max-width: 32rem; padding: .3rem .8rem .3rem 0; border-bottom: 1px solid var(--line);
  text-align: left; vertical-align: top }
th { color: var(--muted); font-weight: 600; white-space: nowrap }
th::first-letter, dt::first-letter { text-transform: uppercase }
dl { display: grid; grid-template-columns: max-content minmax(0, 1fr); gap: .2rem 1.2rem;
  margin: .5rem 0 }
@media (max-width: 30rem) { dl { display: block } dt { margin-top: .4rem } }
dt, .muted { color: var(--muted) } dd { margin: 0 }
details { margin: .4rem 0 } summary { cursor: pointer }
.good { color: var(--good) } .warn { color: var(--warn) } .bad { color: var(--bad) }
.badge { padding: .05rem .55rem; border: 1px solid; border-radius: 1rem; font-size: 12px;
  font-weight: 600; vertical-align: middle; white-space: nowrap }
.notice { margin: 1rem 0; padding: .6rem 1rem; border-left: 4px solid var(--warn);
  background: var(--panel) }
.notice ul { margin: .2rem 0; padding-left: 1.2rem }
svg { max-width: 100%; height: auto } svg text { fill: var(--ink); font-size: 12px }
svg .axis { stroke: var(--line); fill: none } svg .mark { fill: var(--accent) }
svg .mark.good, svg .mark.warn, svg .mark.bad { fill: currentColor }
)css";

std::string PolicyFor(std::string_view style) {
  std::string digest(SHA256_DIGEST_LENGTH, '\0');
  SHA256(reinterpret_cast<const unsigned char*>(style.data()), style.size(),
         reinterpret_cast<unsigned char*>(digest.data()));
  return Cat("default-src 'none'; base-uri 'none'; form-action 'none'; style-src 'sha256-",
             Base64(digest), "'");
}

Html Problems(const model::Coverage& report, const char* failure) {
  if (report.complete()) return {};
  Html items;
  for (const std::string& problem : report.problems) items += Tag("li", problem);
  const std::string lead = report.status == model::Completeness::kFailed
                               ? Cat(failure, ", so this is no finding.")
                               : "This report is incomplete.";
  return Tag("div", {{"class", "notice"}}, {Tag("strong", lead), Tag("ul", items)});
}

Html EnvironmentSection(codec::View environment, const std::string& created_at) {
  std::vector<std::pair<std::string, Html>> facts;
  for (const auto& [name, value] : PartsOf(environment)) {
    std::ranges::replace(facts.emplace_back(name, Shorten(Plain(value), 2000)).first, '_', ' ');
  }
  facts.emplace_back("report made", created_at);
  return Section("Environment", Facts(facts));
}

}  // namespace

std::string Page(const model::Envelope& report, codec::View environment, std::string_view title,
                 const Html& body, const Html& badge, Name css, const char* failure) {
  const std::string style = Cat(kStyle, css.text);
  const Html content = {Tag("h1", {title, badge}), Problems(report, failure),
                        WithContents({body, EnvironmentSection(environment, report.created_at)})};
  return Cat("<!doctype html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">",
             R"(<meta http-equiv="Content-Security-Policy" content=")", PolicyFor(style), "\">",
             R"(<meta name="viewport" content="width=device-width, initial-scale=1">)",
             Tag("title", {title, " - blastcell"}).markup(), "<style>", style, "</style></head>",
             Tag("body", content).markup(), "</html>\n");
}

std::string Relink(std::string_view page,
                   const std::function<std::string(std::string_view file)>& place) {
  constexpr std::string_view kStart = "<a href=\"";  // In text, both marks would be escaped.
  std::string relinked;
  for (size_t at = 0; (at = page.find(kStart)) != std::string_view::npos;) {
    relinked += page.substr(0, at);
    page.remove_prefix(at + kStart.size());
    const std::string_view target = page.substr(0, page.find('"'));
    page.remove_prefix(std::min(target.size() + 1, page.size()));
    const std::string address = target.starts_with('#') ? std::string(target) : place(target);
    relinked += address.empty() ? "<a" : Cat(kStart, EscapeHtml(address), '"');
  }
  return relinked.append(page);
}

}  // namespace blastcell::report
