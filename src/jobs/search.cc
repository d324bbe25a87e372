#include "jobs/search.h"

#include <iomanip>
#include <sstream>

#include "base/log.h"
#include "base/stoppable_sleep.h"
#include "base/text.h"
#include "engine/store/typed.h"
#include "jobs/tlsh_distance.h"
#include "report/search_terms.h"
#include "report/terminal.h"

namespace blastcell::jobs {
namespace {

std::vector<std::string> TagsOf(const Record& job) {
  std::vector<std::string> tags = {"kind:" + job.kind, "state:" + codec::WordFor(job.state)};
  if (const auto verdict = job.FinalVerdict()) tags.push_back("verdict:" + *verdict);
  if (job.review) {
    for (const model::ReviewTag& tag : job.review->tags) tags.push_back("tag:" + Lower(tag.name));
  }
  if (job.status) tags.push_back("result:" + codec::WordFor(*job.status));
  if (job.outcomes) {
    for (const auto& [word, count] : *job.outcomes) tags.push_back("result:" + word);
  }
  if (job.generations) {
    for (const std::string& id : *job.generations) tags.push_back("generation:" + id);
  }
  for (const auto& [key, value] : job.metadata) {
    tags.push_back("meta:" + key);
    tags.push_back(Cat("meta:", key, "=", value));
  }
  return tags;
}

store::Entry EntryOf(const Record& job, const AnyReport* report) {
  report::SearchTerms terms;
  terms.Add(job.id, job.label, job.FinalVerdict(), job.metadata, job.sha256, job.terms);
  for (const auto& [key, value] : job.metadata) terms.Add(Cat(key, "=", value));
  if (job.review) {
    terms.AddEach(job.review->tags, &model::ReviewTag::name);
    if (job.review->notes) terms.AddEach(*job.review->notes, &model::ReviewNote::text);
  }
  if (report != nullptr) report->AddSearchTerms(terms);
  return {.time = ParseTime(job.created_at).value_or(0),
          .tags = TagsOf(job),
          .terms = {terms.all().begin(), terms.all().end()},
          .fuzzy_hashes = terms.fuzzy_hashes()};
}

struct NamedGenerations {
  static constexpr const char* kKind = Record::kKind;

  std::vector<std::string> generations;
};
BOOST_DESCRIBE_STRUCT(NamedGenerations, (), (generations))

// No search shows a damaged record, but `gc` must keep the generations that it still names.
store::Entry EntryOfDamaged(const Json& body) {
  const auto named = store::FromBody<NamedGenerations>(body, "").value_or(NamedGenerations());
  store::Entry entry;
  for (const std::string& id : named.generations) entry.tags.push_back("generation:" + id);
  return entry;
}

// Quotes hold a phrase together, and so does the "no" or "not" of a result such as no_findings.
std::vector<std::string> WordsOf(const std::string& text) {
  constexpr size_t kMaxWords = 16;  // The last takes the rest of the text.
  std::vector<std::string> words;
  for (std::istringstream rest(text); !(rest >> std::ws).eof();) {
    std::string word;
    if (words.size() + 1 < kMaxWords) {
      rest >> std::quoted(word, '"', '\0');
    } else {
      word.assign(std::istreambuf_iterator<char>(rest), {});
    }
    if (!words.empty() && (words.back() == "no" || words.back() == "not")) {
      words.back() += " " + word;
    } else {
      words.push_back(std::move(word));
    }
  }
  return words;
}

store::Word SearchWord(const std::string& text) {
  if (text.starts_with("tag:")) return {{}, {text}};
  const std::string name = ReplaceAll(text, " ", "_");
  const std::set<std::string> texts = {text, name, report::Refang(text)};
  return {{texts.begin(), texts.end()}, {"result:" + name, "state:" + name, "kind:" + name}};
}

store::Search SearchFor(const Filter& filter) {
  store::Search search{.limit = filter.limit, .offset = filter.offset};
  if (!filter.kind.empty()) search.tags.push_back("kind:" + filter.kind);
  if (!filter.state.empty()) search.tags.push_back("state:" + filter.state);
  if (!filter.verdict.empty()) search.tags.push_back("verdict:" + filter.verdict);
  for (const std::string& pair : filter.meta) search.tags.push_back("meta:" + pair);
  search.since = filter.since.value_or(search.since);
  search.until = filter.until.value_or(search.until);
  std::ranges::transform(WordsOf(Lower(filter.text)), std::back_inserter(search.words), SearchWord);
  return search;
}

}  // namespace

Expected<ReportPtr> Finder::ReportOf(const Record& record) const {
  const Kind* kind = TRY(FindKind(kinds_, record.kind));
  const Fd file = TRY(open_report_(record.id));
  Expected<ReportPtr> report = ReadReportFile(*kind, file);
  if (!report) Log(record.id, " is searched by its record alone: ", report.error().message);
  return report;
}

Expected<bool> Finder::IndexSome() {
  return index_.Update([&](const Json& body) -> Expected<store::Entry> {
    const Expected<Record> record = store::FromBody<Record>(body, "");
    if (!record) return EntryOfDamaged(body);
    if (record->state != JobState::kDone) return EntryOf(*record, nullptr);
    const Expected<ReportPtr> report = ReportOf(*record);
    if (!report && report.error().fault == Fault::kTimeout) return Failure(report.error());
    return EntryOf(*record, report ? report->get() : nullptr);
  });
}

Status Finder::CatchUp() {
  while (TRY(IndexSome())) {
  }
  return {};
}

void Finder::IndexInBackground(std::function<bool()> has_room) {
  indexer_ = std::jthread([this, has_room = std::move(has_room)](const std::stop_token& stop) {
    while (SleepUnlessStopped(stop, 1s)) {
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

Expected<std::vector<store::Neighbour>> Finder::FindSimilar(const std::string& id,
                                                            const AnyReport& report) {
  report::SearchTerms terms;
  report.AddSearchTerms(terms);
  if (terms.fuzzy_hashes().empty()) return std::vector<store::Neighbour>();
  TRY(CatchUp());
  // One more, since the job is its own nearest.
  std::vector<store::Neighbour> found =
      TRY(index_.Nearest(TlshDistanceTo(terms.fuzzy_hashes()), kMaxSimilar + 1));
  std::erase_if(found, [&](const store::Neighbour& one) { return one.id == id; });
  found.resize(std::min(found.size(), kMaxSimilar));
  return found;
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

}  // namespace blastcell::jobs
