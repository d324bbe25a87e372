#include "jobs/detonate/scan/finder.h"

#include <archive.h>
#include <archive_entry.h>
#include <zlib.h>

#include <random>

#include "base/hash.h"
#include "base/text.h"
#include "tests/unit/support.h"

namespace blastcell::detonate {
namespace {

const std::string kMark = "QWZKRPLMXNVBTYHGDFSJCUAE";
const std::string kFile = "[default]\nsecret = " + kMark + "\nregion = eu\n";

std::string Zlib(const std::string& text) {
  uLongf size = compressBound(text.size());
  std::string packed(size, '\0');
  compress(reinterpret_cast<Bytef*>(packed.data()), &size,
           reinterpret_cast<const Bytef*>(text.data()), text.size());
  return packed.substr(0, size);
}

std::string Packed(const char* format, const char* filter, const std::string& text) {
  std::string packed(1 << 16, '\0');
  size_t size = 0;
  archive* writer = archive_write_new();
  archive_write_set_format_by_name(writer, format);
  if (filter != nullptr) archive_write_add_filter_by_name(writer, filter);
  archive_write_open_memory(writer, packed.data(), packed.size(), &size);
  archive_entry* entry = archive_entry_new();
  archive_entry_set_pathname(entry, "a");
  archive_entry_set_filetype(entry, AE_IFREG);
  archive_entry_set_size(entry, std::ssize(text));
  archive_write_header(writer, entry);
  archive_write_data(writer, text.data(), text.size());
  archive_entry_free(entry);
  archive_write_free(writer);
  return packed.substr(0, size);
}

SearchResult Search(const std::string& bytes, bool unpack_only = false) {
  return Must(Finder::For({"uid=0(", kMark})).Search(bytes, unpack_only);
}

// How the mark was wrapped, or "missed".
std::string Wrapping(const std::string& bytes, bool unpack_only = false) {
  const SearchResult result = Search(bytes, unpack_only);
  return result.hits.empty() ? "missed" : Join(result.hits[0].encodings, " ");
}

TEST(Finder, UndoesEncodingsWhereverTheyBegin) {
  EXPECT_EQ(Wrapping(Lower(kFile)), "");
  for (const char* before : {"", "a", "ab", "abc", "/api/v1/"}) {
    EXPECT_EQ(Wrapping(before + Base64(kFile)), "Base64") << before;
    EXPECT_EQ(Wrapping(before + Hex(kFile)), "hexadecimal") << before;
    EXPECT_EQ(Wrapping(before + Zlib(kFile + kFile) + "--end"), "zlib") << before;
  }
  EXPECT_EQ(Wrapping("kflvus2skbge2wcokzbfiwkii5cemu2kinkucri"), "Base32");
  EXPECT_EQ(Wrapping(Hex(Base64(Zlib(kFile + kFile)))), "hexadecimal Base64 zlib");
  EXPECT_EQ(Wrapping(ReplaceAll(Base64(kFile), "V", "%56")), "URL encoding Base64");
  EXPECT_EQ(Wrapping({kFile.rbegin(), kFile.rend()}), "reversed text");
}

TEST(Finder, OpensEachCompressorAndArchive) {
  // Both halves of the mark come earlier in pieces, so that no compressor leaves one as it is.
  const std::string text = Cat(kMark.substr(0, 8), ' ', kMark.substr(8, 8), ' ', kMark.substr(16),
                               std::string(200, ' '), kFile);
  for (const char* filter : {"gzip", "bzip2", "xz", "zstd", "lz4"}) {
    EXPECT_EQ(Wrapping("data=" + Packed("raw", filter, text)), filter);
  }
  EXPECT_EQ(Wrapping(Packed("zip", nullptr, text)), "zip");
  EXPECT_EQ(Wrapping(Packed("7zip", nullptr, text)), "7z");
}

TEST(Finder, TakesHalfAMarkButNoLess) {
  EXPECT_EQ(Wrapping(kMark.substr(12)), "");
  EXPECT_EQ(Wrapping(kMark.substr(13)), "missed");
  EXPECT_EQ(Search("uid=0").hits.size(), 0);
  EXPECT_EQ(Search("uid=0(root)").hits.size(), 1);
}

TEST(Finder, OnADiskOnlyCompressionKeepsContent) {
  EXPECT_EQ(Wrapping(Zlib(kFile + kFile), true), "zlib");
  EXPECT_EQ(Wrapping(Base64(kFile), true), "missed");
}

TEST(Finder, OnlyWhatStaysNoiseIsUnreadable) {
  std::mt19937 chance(kMark.size());
  std::string noise;
  std::string text;
  for (int n = 0; n < 20; ++n) {
    for (int byte = 0; byte < 48; ++byte) noise += static_cast<char>(chance());
    text += Cat("line ", n, " of a plain text\n");
  }
  for (const std::string& bytes : {noise, Base64(noise), Hex(noise)}) {
    EXPECT_GE(Search(bytes).unreadable_bytes, noise.size() * 3 / 4);
  }
  for (const std::string& bytes : {text, Base64(text), Hex(text), Zlib(text)}) {
    EXPECT_EQ(Search(bytes).unreadable_bytes, 0);
  }
}

TEST(Finder, SaysWhenItStopsAtABomb) {
  EXPECT_FALSE(Search(Zlib(kFile)).cut);
  EXPECT_TRUE(Search(Zlib(std::string(65 << 20, ' ')), true).cut);
}

}  // namespace
}  // namespace blastcell::detonate
