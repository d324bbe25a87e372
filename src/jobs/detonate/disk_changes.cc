#include "jobs/detonate/disk_changes.h"

#include <sys/stat.h>

#include <algorithm>

#include "jobs/detonate/helpers/client.h"

namespace blastcell::detonate {
namespace {

Status AskForDiff(Helper& helper, const image::Image& before, const image::Image& after) {
  DiffRequest request{after.size()};
  std::vector<int> fds;
  const auto indexes = [&](const image::Image& image) {
    std::vector<uint32_t> list;
    for (const image::LayerPtr& layer : image.layers()) {
      list.push_back(std::ranges::find(fds, layer->fd()) - fds.begin());
      if (list.back() == fds.size()) fds.push_back(layer->fd());
    }
    return list;
  };
  request.before = indexes(before);
  request.after = indexes(after);
  return helper.Ask(wire::Encode(request), fds);
}

}  // namespace

Status AddDiskChanges(behaviour::Changes& changes, const image::Image& before,
                      const image::Image& after, report::EvidenceWriter& evidence) {
  Helper helper = TRY(Helper::Start("examine", "diff"));
  TRY(AskForDiff(helper, before, after));
  for (size_t count = 0; count <= kMaxDiskChanges; ++count) {
    std::optional<DiskChange> change = TRY(helper.Next<DiskChange>());
    if (!change) break;
    if (change->path.empty()) {
      changes.problems = std::move(change->problems);
      return {};
    }
    behaviour::FileChange file{.path = change->path.substr(0, 8192),
                               .change = change->change,
                               .aspects = change->aspects,
                               .on_disk = true,
                               .random = change->random,
                               .mode = change->mode,
                               .uid = change->uid,
                               .size = change->size,
                               .mtime = change->mtime,
                               .target = change->target.substr(0, 4096)};
    file.added = change->added.substr(0, behaviour::kMaxChangedTextBytes);
    file.removed = change->removed.substr(0, behaviour::kMaxChangedTextBytes);
    if (change->has_content) {
      const auto copy = [&, size = change->size](const Sink& sink) {
        return helper.ReadData(size, sink).map([](auto) {});
      };
      file.content = TRY(changes.Kept(evidence.Add(copy)));
    } else if (S_ISREG(file.mode) && file.change != model::ChangeKind::kDeleted) {
      ++changes.unkept;
    }
    changes.files[file.path] = file;
  }
  return Fail(Fault::kLab, "the list of changes broke off");
}

}  // namespace blastcell::detonate
