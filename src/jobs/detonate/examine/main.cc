// blastcell-examine identify|diff: reads samples and guests' disks, in a jail.
#include <sys/stat.h>

#include "jobs/detonate/examine/disk_diff.h"
#include "jobs/detonate/examine/identify.h"
#include "jobs/detonate/helpers/service.h"

namespace blastcell::detonate {
namespace {

Status HandleIdentify(Packet& request) {
  struct stat info {};
  if (request.fds.size() != 1 || fstat(request.fds[0].get(), &info) != 0) {
    return Fail(Fault::kLab, "no file came with the request");
  }
  std::string bytes(info.st_size, '\0');
  TRY(ReadAt(request.fds[0].get(), bytes, 0));
  TRY(SendMessage(FindStaticFacts(bytes)));
  const Identity identity = Identify(request.bytes, bytes);
  TRY(SendMessage(identity));
  return identity.adjustments.empty() ? Status() : SendData(bytes);
}

Status HandleDiff(Packet& request) {
  const auto disks = TRY(wire::Decode<DiffRequest>(request.bytes));
  std::vector<image::LayerPtr> layers;
  for (Fd& fd : request.fds) {
    image::LayerPtr layer = TRY(image::Layer::Open(std::move(fd), Cat(layers.size())));
    layers.push_back(std::move(layer));
  }
  const auto assemble = [&](const std::vector<uint32_t>& indexes) {
    std::vector<image::LayerPtr> stack;
    stack.reserve(indexes.size());
    for (const uint32_t index : indexes) stack.push_back(layers.at(index));
    return image::Image(disks.size, std::move(stack));
  };
  return SendDiskDiff(assemble(disks.before), assemble(disks.after));
}

}  // namespace
}  // namespace blastcell::detonate

int main(int argc, char** argv) {
  using namespace blastcell::detonate;
  if (argc != 2) return 2;
  return Serve(std::string_view(argv[1]) == "diff" ? HandleDiff : HandleIdentify);
}
