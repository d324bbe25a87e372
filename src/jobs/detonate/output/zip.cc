#include "jobs/detonate/output/zip.h"

#include "jobs/detonate/helpers/client.h"

namespace blastcell::detonate {

Status WriteZip(int file, const std::vector<ZipMember>& members, bool locked) {
  Helper helper = TRY(Helper::Start("scan", "zip"));
  const auto ask = [&](const std::string& name, std::span<const int> fds) -> Status {
    TRY(helper.Ask(wire::Encode(ScanRequest{name}), fds));
    return helper.Finish();
  };
  TRY(ask(locked ? kZipPassword : "", std::array{file}));
  for (const ZipMember& member : members) {
    const Fd content = TRY(member.open());
    TRY(ask(member.name, std::array{content.get()}));
  }
  return ask("", {});
}

}  // namespace blastcell::detonate
