#include "base/hash.h"
#include "base/text.h"
#include "server/cluster/bucket.h"
#include "server/cluster/chunk_cache.h"
#include "server/cluster/fleet.h"
#include "server/cluster/settings.h"
#include "server/cluster/shared_uploads.h"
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
                                  {"access_key = \"id\"", "", "needs both"},
                                  {"token", "password", "goes with"},
                                  {"token = \"hidden\"", "ca = \"none.pem\"", "none.pem"},
                                  {"\"hidden\"", "hidden", "c.toml:4"}};
  for (const auto& [from, to, words] : cases) {
    const std::string error = ErrorOf(Read(from, to));
    EXPECT_THAT(error, HasSubstr(words));
    EXPECT_THAT(error, testing::Not(HasSubstr("hidden")));
  }
}

TEST(BucketListing, ReadsEntitiesAndTheTokenOfTheNextPage) {
  const std::string page = R"(<?xml version="1.0" encoding="UTF-8"?>
    <ListBucketResult xmlns="http://s3.amazonaws.com/doc/2006-03-01/">
      <IsTruncated>true</IsTruncated><NextContinuationToken>a&amp;b&#61;</NextContinuationToken>
      <Contents><Key>lab/chunks/1</Key><Size>5000000000</Size></Contents>
      <Contents><Size>0</Size><Key>lab/chunks/2</Key></Contents>
    </ListBucketResult>)";
  const BucketListing listing = Must(ReadBucketListing(page));
  ASSERT_EQ(listing.objects.size(), 2);
  EXPECT_EQ(listing.objects[0].size, 5'000'000'000);
  EXPECT_EQ(listing.objects[1].key, "lab/chunks/2");
  EXPECT_EQ(listing.next_token, "a&b=");
  EXPECT_EQ(Must(ReadBucketListing(ReplaceAll(page, "true", "false"))).next_token, "");
  EXPECT_FALSE(ReadBucketListing(page.substr(0, page.size() - 10)));
  EXPECT_FALSE(ReadBucketListing("<html>Please log in</html>"));
}

template <typename T>
void ExpectRoundTrip(const std::string& text) {
  EXPECT_EQ(codec::Encode(Must(codec::Decode<T>(text, "record"))), text);
}

TEST(ClusterRecords, KeepTheFormatOfTheFirstRelease) {
  ExpectRoundTrip<BlobRecord>(R"({"size":1,"hash":"a"})");
  ExpectRoundTrip<BlobRecord>(R"({"size":1,"hash":"a","working_set":[3,1]})");
  ExpectRoundTrip<PinsRecord>(R"({"lease_ms":30000,"blobs":["a"]})");
  ExpectRoundTrip<Placement>(R"({"worker":"w","run":"run_1"})");
  ExpectRoundTrip<Placement>(R"({"worker":""})");
  ExpectRoundTrip<UploadPart>(R"({"upload":"u","name":"YQ==","folder":true})");
  ExpectRoundTrip<UploadPart>(
      R"({"upload":"u","name":"YQ==","size":1,"hash":"a","executable":false})");
  ExpectRoundTrip<Work>(R"({"job":"j","template":""})");
  ExpectRoundTrip<Work>(R"({"job":"j","offer":"o","run":"r"})");
  ExpectRoundTrip<DrainRequest>("{}");
  EXPECT_TRUE(
      Must(codec::Decode<TakeUpRequest>(R"({"id":"s","state":"paused"})", "call")).must_fit);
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
