#include "model/review.h"

#include <algorithm>

#include "base/text.h"

namespace blastcell::model {
namespace {

constexpr size_t kMaxTagBytes = 128;

Status ChangeTags(const ReviewChange& change, const Authorship& author,
                  std::vector<ReviewTag>& tags) {
  const auto named = [](std::string_view written) {
    return [name = Lower(Trim(written))](const ReviewTag& tag) { return Lower(tag.name) == name; };
  };
  for (const std::string& written : change.remove_tags) std::erase_if(tags, named(written));
  for (const std::string& written : change.tags) {
    const std::string name(Trim(written));
    if (name.empty() || name.size() > kMaxTagBytes || Printable(name) != name) {
      return Fail(Fault::kBadInput, "a tag is one line of 1 to ", kMaxTagBytes, " bytes");
    }
    if (std::ranges::none_of(tags, named(name))) tags.push_back({author, name});
  }
  if (tags.size() <= Review::kMaxTags) return {};
  return Fail(Fault::kBadInput, "a job has at most ", Review::kMaxTags, " tags");
}

Status AddNote(ReviewNote note, std::vector<ReviewNote>& notes) {
  if (note.text.empty()) return Fail(Fault::kBadInput, "the note is empty");
  if (std::ranges::count(notes, note.id, &ReviewNote::id) == 0) notes.push_back(std::move(note));
  size_t bytes = 0;
  for (const ReviewNote& each : notes) bytes += each.text.size();
  if (notes.size() <= Review::kMaxNotes && bytes <= Review::kMaxNoteBytes) return {};
  return Fail(Fault::kBadInput, "a job has at most ", Review::kMaxNotes, " notes, of ",
              FormatSize(Review::kMaxNoteBytes), " in all");
}

}  // namespace

void ReviewChange::Annotate(codec::Notes<ReviewChange>& notes) {
  notes.HasDefaults();
  notes(&ReviewChange::verdict).About("Only for a job that has a verdict of the lab's.");
  notes(&ReviewChange::tags).Size(0, Review::kMaxTags).About("To add.");
  notes(&ReviewChange::remove_tags).Size(0, Review::kMaxTags);
  notes(&ReviewChange::note).About("To add.");
  notes(&ReviewChange::remove_note).About("Its id. Only its author or an admin may.");
}

Status Review::Apply(const ReviewChange& change, const Authorship& author,
                     const std::string& note_id) {
  if (change.remove_verdict) verdict.reset();
  if (change.verdict) verdict = {author, *change.verdict};
  TRY(ChangeTags(change, author, tags));
  std::vector<ReviewNote>& all = notes ? *notes : notes.emplace();
  std::erase_if(all, [&](const ReviewNote& note) { return note.id == change.remove_note; });
  if (change.note) TRY(AddNote({author, note_id, std::string(Trim(*change.note))}, all));
  changed_at = author.at;
  return {};
}

}  // namespace blastcell::model
