#include "jobs/firmware/file_diff.h"

#include "codec/codec.h"
#include "jobs/firmware/judge/diff.h"
#include "jobs/firmware/lab_guest.h"
#include "jobs/firmware/unpack.h"

namespace blastcell::firmware {
namespace {

// A row of what guest/firmware/fwlab/text_diff.py prints.
struct ChangedText {
  std::string name;
  std::string text;
};
BOOST_DESCRIBE_STRUCT(ChangedText, (), (name, text))

using ByPrefix = std::map<std::string, ImageFilesystem>;

// The files of any filesystem but the root are named as in "data 1:/www/index.html".
ByPrefix ComparedFilesystems(const Report& side) {
  ByPrefix found;
  std::map<FilesystemRole, int> counts;
  for (const ImageFilesystem& one : ItemsOf(side.filesystems)) {
    const std::string prefix = Cat(codec::WordFor(one.role), " ", ++counts[one.role], ":");
    found[one.role == FilesystemRole::kRoot ? "" : prefix] = one;
  }
  return found;
}

Expected<std::vector<ListedFile>> FilesIn(const ByPrefix& filesystems, const Path& folder) {
  std::vector<ListedFile> all;
  for (const auto& [prefix, one] : filesystems) {
    std::vector<ListedFile> files = TRY(ReadFile(folder / one.listing).and_then(ParseListing));
    for (ListedFile& file : files) {
      file.path.insert(0, prefix);
      all.push_back(std::move(file));
    }
  }
  return all;
}

Status AddTexts(jobs::Context& context, const Settings& settings, const ByPrefix& a,
                const ByPrefix& b, std::vector<Change>& changes) {
  const LabGuest lab = TRY(LabGuest::Start(context, settings, kLabTemplate));
  std::vector<std::string> words = {"fwlab.text_diff"};
  for (const auto& [prefix, before] : a) {
    const auto after = b.find(prefix);
    if (after == b.end()) continue;
    words.push_back(prefix);
    for (const Path& archive : {Path("a") / before.archive, Path("b") / after->second.archive}) {
      TRY(lab.Send(context.output / archive, words.emplace_back("/mnt" / archive)));
    }
  }
  const std::optional<std::string> answer = TRY(lab.Run(words));
  if (!answer) return Fail(Fault::kCancelled, "it was ended on request");
  const auto texts = TRY(codec::Decode<std::vector<ChangedText>>(*answer, "the changed text"));
  for (const auto& [name, text] : texts) {
    const auto change = std::ranges::lower_bound(changes, name, {}, &Change::name);
    if (change != changes.end() && change->name == name) change->text = text;
  }
  return {};
}

}  // namespace

Expected<std::vector<Change>> DiffExports(jobs::Context& context, const Settings& settings,
                                          Report& report) {
  const ByPrefix a = ComparedFilesystems(*report.a);
  const ByPrefix b = ComparedFilesystems(*report.b);
  const std::vector<ListedFile> before = TRY(FilesIn(a, context.output / "a"));
  std::vector<Change> changes = DiffFiles(before, TRY(FilesIn(b, context.output / "b")));
  if (std::ranges::count(changes, ChangeKind::kChanged, &Change::change) == 0) return changes;
  if (const Status added = AddTexts(context, settings, a, b, changes); !added) {
    TRY(context.CheckCancelled());
    report.MarkIncomplete("the changed lines are not shown: " + added.error().message);
  }
  return changes;
}

}  // namespace blastcell::firmware
