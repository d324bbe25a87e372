#include "base/hash.h"
#include "base/text.h"
#include "server/cluster/chunk_cache.h"
#include "server/cluster/settings.h"
#include "tests/unit/support.h"

namespace blastcell::cluster {
namespace {

constexpr char kFile[] = R"(cache = "2 GiB"
[nats]
servers = ["tls://one.example:4222", "TLS://two.example:4222", "tls://three.example:4222"]
token = "hidden"
[s3]
endpoint = "https://s3.example/"
bucket = "lab"
access_key = "id"
secret_key = "hidden"
)";

Expected<Settings> Read(std::string_view from, std::string_view to) {
  const TempFolder folder = TestFolder();
  Must(WriteFile(folder.path() / "c.toml", ReplaceAll(kFile, from, to), 0600));
  return ReadSettings(folder.path() / "c.toml");
}

TEST(ClusterFile, IsReadAsWindowsSavesIt) {
  const Settings settings = Must(Read("\n", "\r\n"));
  EXPECT_EQ(settings.cache_bytes, uint64_t{2} << 30);
  EXPECT_EQ(settings.nats.servers[1], "tls://two.example:4222");
  EXPECT_EQ(settings.nats.replicas, 3);
  EXPECT_EQ(settings.s3.endpoint, "https://s3.example");
}

TEST(ClusterFile, NamesEachMistakeAndNoSecret) {
  const std::string cases[][3] = {{"cache", "cash", "cash"},
                                  {"https://", "", "must be https://"},
                                  {"tls://one", "tls://me:hidden@one", "no credentials"},
                                  {"\"lab\"", "\"a/b\"", "bucket"},
                                  {"access_key = \"id\"", "", "needs `endpoint`"},
                                  {"token", "password", "goes with"},
                                  {"token = \"hidden\"", "ca = \"none.pem\"", "none.pem"},
                                  {"\"hidden\"", "hidden", "c.toml:4"}};
  for (const auto& [from, to, words] : cases) {
    const std::string error = ErrorOf(Read(from, to));
    EXPECT_THAT(error, HasSubstr(words));
    EXPECT_THAT(error, testing::Not(HasSubstr("hidden")));
  }
}

bool Holds(ChunkCache& cache, const std::string& bytes) {
  std::string read(bytes.size(), '\0');
  return cache.Read(Sha256(bytes), 0, read) && read == bytes;
}

TEST(ChunkCache, DropsTheLeastRecentlyUsed) {
  const TempFolder folder = TestFolder();
  ChunkCache cache(folder.path(), 8);
  for (const char* bytes : {"aaaa", "bbbb"}) cache.Add(Sha256(bytes), bytes);
  EXPECT_TRUE(Holds(cache, "aaaa"));
  cache.Add(Sha256("cccc"), "cccc");
  EXPECT_TRUE(Holds(cache, "aaaa"));
  EXPECT_FALSE(Exists(folder.path() / Sha256("bbbb")));
  EXPECT_EQ(cache.bytes(), 8);
}

TEST(ChunkCache, ChecksWhatAnEarlierRunLeft) {
  const TempFolder folder = TestFolder();
  Must(WriteFile(folder.path() / Sha256("good"), "good"));
  Must(WriteFile(folder.path() / Sha256("torn"), "to\n\n"));
  ChunkCache cache(folder.path(), 100);
  EXPECT_TRUE(Holds(cache, "good"));
  std::string read(4, '\0');
  EXPECT_FALSE(cache.Read(Sha256("torn"), 0, read));
  EXPECT_EQ(cache.bytes(), 4);
}

}  // namespace
}  // namespace blastcell::cluster
