#include <fcntl.h>

#include "base/hash.h"
#include "engine/image/image.h"
#include "tests/unit/support.h"

namespace blastcell::image {
namespace {

std::string ContentOf(const Layer& layer) {
  std::string bytes(layer.file_size(), '\0');
  Must(layer.Read(0, bytes));
  return bytes;
}

class Checksums : public testing::Test {
 protected:
  Checksums() {
    LayerWriter writer = Must(LayerWriter::Create(folder.path()));
    Must(writer.Add(7, RandomBytes(3 * kPage)));
    const LayerPtr layer = Must(writer.Finish());
    Must(layer->AddChecksums(sums.get()));
    bytes = ContentOf(*layer);
  }
  Expected<LayerPtr> Open(const std::string& content) {
    return Layer::Open(Must(MemoryFile(content)), "x", Must(Duplicate(sums.get())));
  }

  TempFolder folder = TestFolder();
  Fd sums = Must(UnnamedFile(folder.path()));
  std::string bytes;
};

TEST_F(Checksums, NoticeAChangeOfAnyByte) {
  Must(Must(Open(bytes))->Verify());
  for (size_t at = 0; at < bytes.size(); at += at < 3 * kPage ? 512 : 1) {
    std::string changed = bytes;
    changed[at] ^= 1;
    const Status verified =
        Open(changed).and_then([](const LayerPtr& layer) { return layer->Verify(); });
    EXPECT_THAT(ErrorOf(verified), HasSubstr("does not match its checksum")) << at;
  }
}

TEST_F(Checksums, FailOnlyTheReadsThatMeetTheDamage) {
  std::string changed = bytes;
  changed[kPage + 4000] ^= 1;
  const LayerPtr layer = Must(Open(changed));
  std::string part(10, '\0');
  Must(layer->Read(2 * kPage + 5, part));
  EXPECT_EQ(part, bytes.substr(2 * kPage + 5, 10));
  EXPECT_FALSE(layer->damaged());
  EXPECT_THAT(ErrorOf(layer->Read(kPage - 5, part)), HasSubstr("block at byte 4096"));
  EXPECT_TRUE(layer->damaged());
}

TEST_F(Checksums, NoticePagesThatChangedPlaces) {
  std::string swapped = bytes;
  std::swap_ranges(swapped.begin(), swapped.begin() + kPage, swapped.begin() + kPage);
  EXPECT_THAT(ErrorOf(Must(Open(swapped))->Verify()), HasSubstr("damaged"));
}

TEST(RawImage, PutsWhatFollowsAGapAtItsAddress) {
  const TempFolder folder = TestFolder();
  LayerWriter writer = Must(LayerWriter::Create(folder.path()));
  const auto page = [](char c) { return std::string(kPage, c); };
  Must(writer.Add(0, page('a') + page('b') + page('c')));
  const Image image(4 * kPage, {Must(writer.Finish())});
  const Fd file = Must(OpenFile(folder.path() / "raw", O_RDWR | O_CREAT));
  const Gap gaps[] = {{kPage, 3 * kPage}, {4 * kPage, 5 * kPage}, {20 * kPage, 30 * kPage}};
  Must(image.WriteRaw(file.get(), gaps));
  EXPECT_EQ(Must(ReadFile(folder.path() / "raw")),
            page('a') + page(0) + page(0) + page('b') + page(0) + page('c') + page(0));
}

}  // namespace
}  // namespace blastcell::image
