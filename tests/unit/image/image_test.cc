#include <fcntl.h>
#include <unistd.h>

#include <random>

#include "engine/image/writable_image.h"
#include "tests/unit/support.h"

namespace blastcell::image {
namespace {

template <typename Readable>
std::string Slice(const Readable& image, uint64_t offset, size_t length) {
  std::string bytes(length, '?');
  Must(image.Read(offset, bytes));
  return bytes;
}

TEST(Image, BehavesAsAPlainArrayThroughWritesFreezesAndMerges) {
  const TempFolder folder = TestFolder();
  std::mt19937 random(1);
  std::string model(200 * kPage, '\0');
  WritableImage disk(Image(model.size()), folder.path());
  std::vector<std::pair<Image, std::string>> frozen;
  for (int step = 0; step < 1500; ++step) {
    const size_t grain = step % 2 == 0 ? kPage : 1;
    const size_t offset = random() % model.size() / grain * grain;
    const size_t length = std::min(random() % (6 * kPage) / grain * grain, model.size() - offset);
    std::string bytes(length, '\0');
    for (size_t at = 0; at < length; at += 97) bytes[at] = static_cast<char>(random());
    Must(disk.Write(offset, bytes));
    model.replace(offset, length, bytes);
    const size_t from = random() % (model.size() - 9 * kPage);
    ASSERT_EQ(Slice(disk, from, 9 * kPage), model.substr(from, 9 * kPage));
    if (step % 20 == 0) frozen.emplace_back(Must(disk.Freeze()), model);
  }
  for (const auto& [image, expected] : frozen) {
    EXPECT_LE(image.layers().size(), Image::kMaxLayers);
    ASSERT_TRUE(Slice(image, 0, image.size()) == expected);
  }
  EXPECT_TRUE(std::filesystem::is_empty(folder.path())) << "layers have no name until kept";
}

TEST(Image, StoresOnlyWhatARawFileHolds) {
  const TempFolder folder = TestFolder();
  const Path raw = folder.path() / "raw";
  const Fd file = Must(OpenFile(raw, O_RDWR | O_CREAT));
  Must(WriteAt(file.get(), "first", 10));
  Must(WriteAt(file.get(), "near", 5 * kPage));
  Must(WriteAt(file.get(), "last", uint64_t{8} << 30));
  const Image image = Must(Image::FromRaw(raw, folder.path()));
  EXPECT_EQ(image.size(), (uint64_t{8} << 30) + kPage);
  EXPECT_LT(image.layers()[0]->file_size(), 10 * kPage);
  EXPECT_EQ(Slice(image, 10, 5), "first");
  EXPECT_EQ(Slice(image, 5 * kPage, 4), "near");
  EXPECT_EQ(Slice(image, uint64_t{8} << 30, 4), "last");
  EXPECT_EQ(Slice(image, 1 << 30, 4), std::string(4, '\0'));
}

TEST(Image, RefusesAccessPastItsEnd) {
  const TempFolder folder = TestFolder();
  WritableImage disk(Image(kPage), folder.path());
  char byte = 0;
  EXPECT_FALSE(disk.Write(kPage, "x"));
  EXPECT_FALSE(disk.Write(UINT64_MAX, "xx"));
  EXPECT_FALSE(disk.Read(UINT64_MAX, {&byte, 1}));
}

TEST(Layer, RefusesAHostileIndex) {
  const TempFolder folder = TestFolder();
  const std::vector<std::vector<Extent>> indexes = {
      {{0, 3, 0}}, {{0, 0, 0}}, {{5, 1, 0}, {5, 1, 1}}, {{UINT64_MAX, 2, 0}}, {{0, 2, UINT64_MAX}}};
  for (const std::vector<Extent>& extents : indexes) {
    const Fd file = Must(UnnamedFile(folder.path()));
    EXPECT_THAT(ErrorOf(Layer::Seal(file.get(), 2, extents)), HasSubstr("damaged"));
  }
  EXPECT_THAT(ErrorOf(Layer::Open(Must(MemoryFile(std::string(99, 'x'))), "x")),
              HasSubstr("damaged"));
}

}  // namespace
}  // namespace blastcell::image
