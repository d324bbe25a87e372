#include "jobs/detonate/output/exports.h"

#include <fcntl.h>

#include <set>

#include "base/hash.h"
#include "base/json.h"
#include "base/text.h"
#include "behaviour/view.h"
#include "jobs/detonate/judge/iocs.h"
#include "jobs/detonate/output/view.h"
#include "jobs/detonate/output/zip.h"
#include "jobs/kind.h"
#include "report/sarif.h"

namespace blastcell::detonate {
namespace {

// From the first 32 of some hexadecimal digits.
std::string AsUuid(std::string digits, char version) {
  digits.resize(32);
  digits[12] = version;
  digits[16] = "89ab"[*ParseInteger(digits.substr(16, 1), 16) % 4];
  for (const size_t at : {20, 16, 12, 8}) digits.insert(at, "-");
  return digits;
}

// Of the thing in a report that `key` names.
std::string Uuid(const Report& report, std::string_view key) {
  return AsUuid(
      Sha256(Cat(report.sample.sha256, report.created_at, report.environment.seed.value_or(0),
                 report.folder.value_or(""), ' ', key)),
      '4');
}

// What the exports say of a sample.
struct Conclusion {
  std::string verdict;
  std::vector<Ioc> iocs;
  std::string attribution;  // Empty unless the verdict is an analyst's.

  [[nodiscard]] bool malicious() const { return verdict == "malicious"; }
  [[nodiscard]] bool alarming() const { return malicious() || verdict == "suspicious"; }
};

Conclusion Conclude(const Report& report, const model::Review& review) {
  Conclusion conclusion{codec::WordFor(report.verdict), report.iocs};
  if (!review.verdict) return conclusion;
  const std::string ours =
      std::exchange(conclusion.verdict, codec::WordFor(review.verdict->verdict));
  conclusion.attribution = Cat(review.verdict->by, " set the verdict ", conclusion.verdict, " at ",
                               review.verdict->at, ". blastcell's own is ", ours, ".");
  if (conclusion.alarming() == IsAlarming(report.verdict)) return conclusion;
  const auto worth = conclusion.alarming() ? WorthAnAlert(report) : std::set<std::string>();
  for (Ioc& ioc : conclusion.iocs) ioc.detect = worth.contains(ioc.value);
  return conclusion;
}

// STIX derives a file's id from its name and one hash, so that all producers agree on it.
std::string StixIdOf(const SampleInfo& sample) {
  constexpr std::string_view kNamespace{
      "\x00\xab\xed\xb4\xaa\x42\x46\x6c\x9c\x01\xfe\xd2\x33\x15\xa9\xb7", 16};
  Hasher hasher(Hasher::Kind::kSha1);
  hasher.Add(kNamespace);
  hasher.Add(Dump({{"hashes", {{"MD5", sample.md5}}}, {"name", sample.name}}));
  return "file--" + AsUuid(hasher.Finish(), '5');
}

// A spreadsheet would run a cell that starts like a formula.
std::string CsvCell(std::string_view raw) {
  const std::string text = Printable(raw);
  std::string cell = text.find_first_of("=+-@") == 0 ? "\"'" : "\"";
  for (const char c : text) cell.append(c == '"' ? 2 : 1, c);
  return cell + '"';
}

struct Vocabulary {
  const char* stix_path;
  const char* misp_type;
  const char* misp_category;
};

const Vocabulary& WordsFor(const Ioc& ioc) {
  static const std::map<IocType, Vocabulary> kWords = {
      {IocType::kSha256, {"file:hashes.'SHA-256'", "sha256", "Artifacts dropped"}},
      {IocType::kDomain, {"domain-name:value", "domain", "Network activity"}},
      {IocType::kUrl, {"url:value", "url", "Network activity"}},
      {IocType::kIpv4, {"ipv4-addr:value", "ip-dst", "Network activity"}},
      {IocType::kIpv6, {"ipv6-addr:value", "ip-dst", "Network activity"}},
      {IocType::kEmail, {"email-addr:value", "email-dst", "Network activity"}}};
  return kWords.at(ioc.type);
}

std::string StixLiteral(std::string_view text) {
  std::string literal = "'";
  for (const char c : text) literal += c == '\'' || c == '\\' ? Cat('\\', c) : Cat(c);
  return literal + "'";
}

std::string ContextOf(const Ioc& ioc) {
  return ioc.member ? Cat(*ioc.member, ": ", ioc.context) : ioc.context;
}

std::set<std::string> Techniques(const Report& report) {
  std::set<std::string> techniques;
  for (const model::Signature& signature : report.signatures) {
    techniques.insert(signature.attack.begin(), signature.attack.end());
  }
  return techniques;
}

Status WriteDropped(const Report& report, const Path& output) {
  std::set<std::string> names;
  for (const model::FileChange& file : report.files) {
    if (file.stored) names.insert(*file.stored);
  }
  if (names.empty()) return {};
  std::vector<ZipMember> members;
  members.reserve(names.size());
  for (const Path name : names) {
    members.push_back(
        {name.filename(), [path = output / name] { return OpenFile(path, O_RDONLY); }});
  }
  const Fd file = TRY(OpenFile(output / "dropped.zip", O_WRONLY | O_CREAT | O_TRUNC, 0644));
  return WriteZip(file.get(), members, true);
}

// A verdict on an archive does not say which member is at fault, unless it clears them all.
void AddReviewed(const Report& report, const model::Review& review, const Path& folder,
                 std::map<std::string, std::string>& exports) {
  exports[folder / "iocs.csv"] = IocsAsCsv(report, review);
  exports[folder / "stix.json"] = AsStix(report, review);
  exports[folder / "misp.json"] = AsMisp(report, review);
  const bool clears = review.verdict && review.verdict->verdict == model::AnalystVerdict::kBenign;
  for (const Report* part : report.Parts()) {
    if (report.against && part == &*report.against) continue;
    model::Review own = review;
    if (part->sample.sha256 != report.sample.sha256 && !clears) own.verdict.reset();
    AddReviewed(*part, own, folder / part->folder.value_or(""), exports);
  }
}

}  // namespace

std::map<std::string, std::string> ReviewedExports(const Report& report,
                                                   const model::Review& review) {
  std::map<std::string, std::string> exports;
  AddReviewed(report, review, "", exports);
  exports[jobs::kSarifFile] = AsSarif(report, review);
  return exports;
}

std::string IocsAsCsv(const Report& report, const model::Review& review) {
  const Conclusion conclusion = Conclude(report, review);
  std::string csv = "type,value,context,verdict,detect,member\r\n";
  for (const Ioc& ioc : conclusion.iocs) {
    csv += Cat(codec::WordFor(ioc.type), ',', CsvCell(ioc.value), ',', CsvCell(ioc.context), ',',
               conclusion.verdict, ioc.detect.value_or(false) ? ",true," : ",false,",
               CsvCell(ioc.member.value_or("")), "\r\n");
  }
  return csv;
}

std::string AsStix(const Report& report, const model::Review& review) {
  const Conclusion conclusion = Conclude(report, review);
  const std::string& time = report.created_at;
  const SampleInfo& sample = report.sample;
  Json objects = Json::array();
  const auto add = [&](const std::string& type, std::string_view key, const Json& members) {
    Json object = {{"type", type},
                   {"spec_version", "2.1"},
                   {"id", Cat(type, "--", Uuid(report, Cat(type, ' ', key)))}};
    if (type != "file") {
      object.update({{"created", time}, {"modified", std::max(time, review.changed_at)}});
    }
    object.update(members);
    objects.push_back(object);
    return object["id"];
  };
  const Json file =
      add("file", "",
          {{"id", StixIdOf(sample)},
           {"name", sample.name},
           {"size", sample.size},
           {"hashes", {{"MD5", sample.md5}, {"SHA-1", sample.sha1}, {"SHA-256", sample.sha256}}}});
  Json analysis = {
      {"product", "blastcell"},
      {"version", report.environment.blastcell.value_or("")},
      {"result", conclusion.alarming() || review.verdict ? conclusion.verdict : "unknown"},
      {"result_name", conclusion.verdict},
      {"sample_ref", file}};
  for (const model::ReviewTag& tag : review.tags) analysis["labels"].push_back(tag.name);
  const Json analysis_id = add("malware-analysis", "", analysis);
  if (review.verdict) {
    add("note", "",
        {{"content", conclusion.attribution},
         {"authors", Json::array({review.verdict->by})},
         {"object_refs", Json::array({analysis_id})}});
  }
  for (const Ioc& ioc : conclusion.iocs) {
    if (!ioc.detect.value_or(false)) continue;
    const char* type = conclusion.malicious() ? "malicious-activity" : "anomalous-activity";
    add("indicator", ioc.value,
        {{"name", ioc.value},
         {"description", ContextOf(ioc)},
         {"indicator_types", Json::array({type})},
         {"pattern", Cat('[', WordsFor(ioc).stix_path, " = ", StixLiteral(ioc.value), ']')},
         {"pattern_type", "stix"},
         {"valid_from", time}});
  }
  for (const std::string& id : Techniques(report)) {
    const Json reference = {{"source_name", "mitre-attack"}, {"external_id", id}};
    add("attack-pattern", id, {{"name", id}, {"external_references", Json::array({reference})}});
  }
  return Dump({{"type", "bundle"},
               {"id", "bundle--" + Uuid(report, "bundle " + review.changed_at)},
               {"objects", std::move(objects)}},
              2);
}

std::string AsMisp(const Report& report, const model::Review& review) {
  const Conclusion conclusion = Conclude(report, review);
  const std::string& verdict = conclusion.verdict;
  const SampleInfo& sample = report.sample;
  // MISP keeps the copy of an event or an attribute that has the later one.
  const std::string timestamp =
      Cat(ParseTime(std::max(report.created_at, review.changed_at)).value_or(0) / 1000);
  Json attributes = Json::array();
  for (const Ioc& ioc : conclusion.iocs) {
    const bool is_sample = ioc.value == sample.sha256;
    attributes.push_back(
        {{"uuid", Uuid(report, "attribute " + ioc.value)},
         {"timestamp", timestamp},
         {"type", WordsFor(ioc).misp_type},
         {"category", is_sample ? "Payload delivery" : WordsFor(ioc).misp_category},
         {"value", ioc.value},
         {"comment", ContextOf(ioc)},
         {"to_ids", conclusion.malicious() && ioc.detect.value_or(false)}});
  }
  if (review.verdict) {
    attributes.push_back({{"uuid", Uuid(report, "attribution")},
                          {"timestamp", timestamp},
                          {"type", "comment"},
                          {"category", "Other"},
                          {"value", conclusion.attribution},
                          {"to_ids", false}});
  }
  Json tags = Json::array();
  tags.push_back({{"name", Cat("blastcell:verdict=\"", verdict, '"')}});
  for (const std::string& id : Techniques(report))
    tags.push_back({{"name", Cat("blastcell:attack=\"", id, '"')}});
  for (const model::ReviewTag& tag : review.tags) tags.push_back({{"name", tag.name}});
  const Json event = {{"uuid", Uuid(report, "event")},
                      {"timestamp", timestamp},
                      {"info", Cat("Detonation of ", Printable(sample.name), ": ", verdict)},
                      {"date", report.created_at.substr(0, 10)},
                      {"threat_level_id", conclusion.malicious()  ? "1"
                                          : conclusion.alarming() ? "2"
                                                                  : "4"},
                      {"analysis", "2"},
                      {"distribution", "0"},
                      {"published", false},
                      {"Attribute", std::move(attributes)},
                      {"Tag", std::move(tags)}};
  return Dump({{"Event", event}}, 2);
}

std::string AsSarif(const Report& report, const model::Review& review) {
  const Conclusion conclusion = Conclude(report, review);
  const std::vector<std::string> hosts = HostsOf(report);
  report::SarifRun run{.file = report.container ? report.container->name : report.sample.name,
                       .version = report.environment.blastcell.value_or("")};
  const auto add = [&](const model::Finding& rule, const std::vector<std::string>& lines) {
    run.results.push_back({rule, behaviour::DefangWithin(Join(lines, "; "), hosts)});
  };
  if (review.verdict && !conclusion.alarming()) {
    run.suppressed_by = conclusion.attribution;
  } else if (review.verdict || report.verdict != Verdict::kNoFindings) {
    add({"verdict/" + conclusion.verdict, "The verdict is " + conclusion.verdict,
         conclusion.malicious() ? model::Severity::kHigh : model::Severity::kMedium},
        review.verdict ? std::vector{conclusion.attribution} : report.reasons);
  }
  for (const model::Signature& signature : report.signatures) {
    std::vector<std::string> lines;
    std::ranges::transform(signature.evidence, std::back_inserter(lines),
                           &model::SignatureMatch::text);
    add(signature, lines);
  }
  return report::Sarif(report, std::move(run));
}

Status WriteIndicators(const Report& report, const Path& output) {
  TRY(WriteFile(output / "iocs.csv", IocsAsCsv(report)));
  TRY(WriteFile(output / "stix.json", AsStix(report)));
  return WriteFile(output / "misp.json", AsMisp(report));
}

void WriteExports(Report& report, const Path& output) {
  const Status written =
      WriteIndicators(report, output).and_then([&] { return WriteDropped(report, output); });
  if (!written) report.AddNote("the exports are not whole: " + written.error().message);
}

}  // namespace blastcell::detonate
