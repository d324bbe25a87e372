#pragma once
#include "base/expected.h"
#include "codec/describe.h"

// What analysts have added to a job that has ended.
namespace blastcell::model {

struct Authorship {
  std::string by;
  std::string at;

  static void Annotate(codec::Notes<Authorship>& notes) {
    notes(&Authorship::by).About("The name of a key.");
  }
};
BOOST_DESCRIBE_STRUCT(Authorship, (), (by, at))

enum class AnalystVerdict { kMalicious, kSuspicious, kBenign };
BOOST_DESCRIBE_ENUM(AnalystVerdict, kMalicious, kSuspicious, kBenign)

struct ReviewVerdict : Authorship {
  AnalystVerdict verdict = AnalystVerdict::kBenign;
};
BOOST_DESCRIBE_STRUCT(ReviewVerdict, (Authorship), (verdict))

struct ReviewTag : Authorship {
  std::string name;
};
BOOST_DESCRIBE_STRUCT(ReviewTag, (Authorship), (name))

struct ReviewNote : Authorship {
  std::string id;
  std::string text;
};
BOOST_DESCRIBE_STRUCT(ReviewNote, (Authorship), (id, text))

struct ReviewChange {
  std::optional<AnalystVerdict> verdict;
  bool remove_verdict = false;
  std::vector<std::string> tags;
  std::vector<std::string> remove_tags;
  std::optional<std::string> note;
  std::optional<std::string> remove_note;

  static void Annotate(codec::Notes<ReviewChange>& notes);
};
BOOST_DESCRIBE_STRUCT(ReviewChange, (),
                      (verdict, remove_verdict, tags, remove_tags, note, remove_note))

struct Review {
  static constexpr size_t kMaxTags = 64;
  static constexpr size_t kMaxNotes = 200;
  static constexpr size_t kMaxNoteBytes = 64 << 10;  // Of all notes together.

  std::optional<ReviewVerdict> verdict;
  std::vector<ReviewTag> tags;
  std::optional<std::vector<ReviewNote>> notes;
  std::string changed_at;

  // A new note gets `note_id`. The same change may be applied twice.
  Status Apply(const ReviewChange& change, const Authorship& author, const std::string& note_id);

  static void Annotate(codec::Notes<Review>& notes) {
    notes(&Review::notes).About("The oldest first. A list of jobs leaves them out.");
  }
};
BOOST_DESCRIBE_STRUCT(Review, (), (verdict, tags, notes, changed_at))

}  // namespace blastcell::model
