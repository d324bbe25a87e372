#include "jobs/search.h"

#include <condition_variable>
#include <set>

#include "base/json.h"
#include "base/log.h"
#include "base/text.h"
#include "jobs/runner.h"
#include "report/terminal.h"

namespace blastcell::jobs {
namespace {

using Terms = std::set<std::string>;

// Members that name or identify a thing, wherever in a report they are.
bool IsIdentifier(std::string_view member) {
  static const std::set<std::string_view> names = {"sha256", "sha1",      "md5",  "name", "path",
                                                   "host",   "url",       "cve",  "purl", "attack",
                                                   "tactic", "signature", "title"};
  return names.contains(member);
}

void AddTexts(const Json& value, Terms& terms) {
  if (value.is_string()) terms.insert(Lower(value.get_ref<const std::string&>()));
  if (!value.is_structured()) return;
  for (const Json& member : value) AddTexts(member, terms);
}

// Members, branches and the sides of a diff are reports within the report.
void AddTerms(const Json& value, std::string_view place, Terms& terms) {
  if (value.is_array()) {
    for (const Json& element : value) AddTerms(element, place, terms);
  }
  if (!value.is_object()) return;
  for (const auto& [name, member] : value.items()) {
    // These tell of the lab, and of the rules that it could not use.
    if (name == "environment" || name == "sigma") continue;
    const bool is_input =
        name == "sample" || name == "container" || name == "poc" || name == "image";
    const bool is_rule =
        name == "id" && (place.empty() || place == "signatures" || place == "findings");
    if (is_input || is_rule || IsIdentifier(name) || (place == "iocs" && name == "value")) {
      AddTexts(member, terms);
    } else {
      AddTerms(member, name, terms);
    }
  }
}

store::Search SearchFor(const Filter& filter) {
  store::Search search{.limit = filter.limit, .offset = filter.offset};
  if (!filter.kind.empty()) search.tags.push_back("kind:" + filter.kind);
  if (!filter.state.empty()) search.tags.push_back("state:" + filter.state);
  if (!filter.verdict.empty()) search.tags.push_back("verdict:" + filter.verdict);
  for (const std::string& pair : filter.meta) search.tags.push_back("meta:" + pair);
  search.since = filter.since.value_or(search.since);
  search.until = filter.until.value_or(search.until);
  if (filter.text.empty()) return search;
  const std::string text = Lower(filter.text);
  search.texts = {text};
  if (std::string plain = report::Refang(text); plain != text)
    search.texts.push_back(std::move(plain));
  search.in_place_of_text = "result:" + text;
  return search;
}

}  // namespace

store::Entry EntryOf(const Json& record, const Json& report) {
  store::Entry entry{.time = ParseTime(Text(record, "created_at")).value_or(0)};
  for (const char* name : {"kind", "state", "verdict"}) {
    entry.tags.push_back(Cat(name, ":", Text(record, name)));
  }
  entry.tags.push_back("result:" + Text(record, "status"));
  for (const auto& outcome : Member(record, "outcomes").items()) {
    entry.tags.push_back("result:" + outcome.key());
  }
  for (const std::string& id : Texts(record, "generations"))
    entry.tags.push_back("generation:" + id);
  const Json& metadata = Member(record, "metadata");
  for (const auto& pair : metadata.items()) {
    entry.tags.push_back("meta:" + pair.key());
    entry.tags.push_back(Cat("meta:", pair.key(), "=", Text(metadata, pair.key())));
  }
  Terms terms;
  for (const char* name : {"id", "label", "verdict", "metadata", "sha256", "terms"}) {
    AddTexts(Member(record, name), terms);
  }
  AddTerms(report, "", terms);
  entry.terms.assign(terms.begin(), terms.end());
  return entry;
}

Expected<bool> Finder::IndexSome() {
  return index_.Update([&](const Json& record) -> Expected<store::Entry> {
    if (Text(record, "state") != "done") return EntryOf(record, Json());
    const auto report = open_report_(Text(record, "id")).and_then([](const Fd& file) {
      return ReadToEnd(file.get(), SIZE_MAX).and_then(ParseJson);
    });
    if (report) return EntryOf(record, *report);
    if (report.error().fault == Fault::kTimeout) return Failure(report.error());
    return EntryOf(record, Json());
  });
}

Status Finder::CatchUp() {
  while (TRY(IndexSome())) {
  }
  return {};
}

void Finder::IndexInBackground(std::function<bool()> has_room) {
  indexer_ = std::jthread([this, has_room = std::move(has_room)](const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any never;
    while (!never.wait_for(lock, stop, 1s, [&] { return stop.stop_requested(); })) {
      // The next search reports a failure.
      while (!stop.stop_requested() && has_room() && IndexSome().value_or(false)) {
      }
    }
  });
}

Expected<std::vector<std::string>> Finder::Find(const Filter& filter) {
  TRY(CatchUp());
  return index_.Find(SearchFor(filter));
}

Expected<std::vector<std::string>> Finder::InUse(std::vector<std::string> generations) {
  TRY(CatchUp());
  std::vector<std::string> used;
  for (std::string& id : generations) {
    const store::Search any_job{.tags = {"generation:" + id}, .limit = 1};
    if (!TRY(index_.Find(any_job)).empty()) used.push_back(std::move(id));
  }
  return used;
}

Expected<std::vector<Json>> SearchWith(Finder& finder, Runner& runner, const Filter& filter) {
  std::vector<Json> records;
  for (const std::string& id : TRY(finder.Find(filter))) {
    Expected<Json> record = runner.Describe(id);
    if (record) {
      records.push_back(std::move(*record));
    } else if (const Fault fault = record.error().fault;
               fault != Fault::kNotFound && fault != Fault::kConflict) {  // Deleted, or damaged.
      return Failure(record.error());
    }
  }
  return records;
}

}  // namespace blastcell::jobs
