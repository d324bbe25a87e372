#include "jobs/detonate/judge/decoys.h"

#include <algorithm>

#include "base/text.h"
#include "base/text_file.h"
#include "protocol/addresses.h"

namespace blastcell::detonate {
namespace {

using model::DataKind;
constexpr size_t kShortestMark = 24;

bool WasReplaced(const Decoy& decoy, const behaviour::Changes& changes) {
  const auto file = changes.files.find(decoy.name);
  // A shell cuts its history by itself.
  if (file == changes.files.end() || !file->second.on_disk || decoy.kind == DataKind::kHistory) {
    return false;
  }
  return file->second.change == model::ChangeKind::kDeleted ||
         std::ranges::count(file->second.aspects, model::ChangeAspect::kContent) != 0;
}

}  // namespace

bool Decoy::IsMeantFor(std::string_view destination) const {
  return !host.empty() && (destination == host || destination.ends_with('.' + host));
}

Expected<std::vector<Decoy>> ParseDecoys(std::string_view list) {
  std::vector<Decoy> decoys;
  for (const std::string& line : Split(TRY(NormalizeText(list)), '\n')) {
    if (Trim(line).empty()) continue;
    std::vector<std::string> words = Split(Trim(line), '\t');
    words.resize(4);
    const std::optional<DataKind> kind = codec::FromWord<DataKind>(words[0]);
    if (!kind || kind == DataKind::kSurvey || words[2].size() < kShortestMark) {
      return Fail(Fault::kBadInput, "the template's ", kDecoyList, " has a line without a kind, a ",
                  "name and a mark of ", kShortestMark, " characters: ", Printable(line));
    }
    decoys.push_back({*kind, words[1], words[2], words[3]});
  }
  return decoys;
}

std::vector<Decoy> SurveyFacts(const std::string& hostname, const std::string& machine_id,
                               const std::string& mac) {
  std::vector<Decoy> decoys;
  const auto add = [&](const char* name, const std::vector<std::string>& marks,
                       bool is_listing = false) {
    for (const std::string& mark : marks) {
      decoys.push_back({DataKind::kSurvey, name, mark, "", is_listing});
    }
  };
  add("the host name", {hostname});
  add("the machine id", {machine_id});
  add("the network addresses", {mac, network::kGuestAddress});
  add("the kernel's version", {"+deb12", "#1 SMP"});
  add("the system's name", {"Debian GNU/Linux"});
  decoys.back().host = "pypi.org";  // pip tells its index that, and the kernel's version.
  add("the user's identity", {"uid=1000(", "uid=0(", "/home/user"});
  add("the accounts", {"root:x:0:0:", "www-data"}, true);
  add("the processes", {"atd -f", "PID TTY", "kthreadd"}, true);
  add("the processor", {"model name", "GenuineIntel", "AuthenticAMD"});
  add("the disks", {"/dev/vda", "/dev/sda"});
  add("the names of files", {"letter-to-bank", "contract-draft", "drwxr-xr-x"}, true);
  return decoys;
}

bool AnyWasReplaced(const std::vector<Decoy>& decoys, const behaviour::Changes& changes) {
  return std::ranges::any_of(decoys,
                             [&](const Decoy& decoy) { return WasReplaced(decoy, changes); });
}

bool MarkLosses(const std::vector<Decoy>& decoys, const std::set<size_t>& found, bool searched_all,
                behaviour::Changes& changes) {
  for (size_t index = 0; index < decoys.size(); ++index) {
    if (!WasReplaced(decoys[index], changes)) continue;
    if (!searched_all && !found.contains(index)) return false;
    behaviour::FileChange& file = changes.files.at(decoys[index].name);
    file.lost = file.lost || !found.contains(index);
    file.preserved = !file.lost;
  }
  return true;
}

}  // namespace blastcell::detonate
