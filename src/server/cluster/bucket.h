#pragma once
#include <atomic>
#include <memory>
#include <mutex>

#include "server/cluster/settings.h"

namespace blastcell::cluster {

// Small objects in an S3 bucket, below the cluster's name. A call is repeated for as long as the
// settings' patience lasts, and then gives kTimeout. Thread-safe.
class Bucket {
 public:
  static constexpr size_t kMaxObjectBytes = 512 << 20;

  // Creates the bucket if it is missing.
  static Expected<std::unique_ptr<Bucket>> Open(const Settings& settings);
  ~Bucket();

  Expected<std::string> Get(const std::string& key);  // Or kNotFound.
  Expected<bool> Has(const std::string& key);
  Status Put(const std::string& key, std::string_view bytes);
  Status Delete(const std::string& key);  // Tries once, and for 2 seconds at most.
  struct Object {
    std::string key;
    uint64_t size = 0;
  };
  Expected<std::vector<Object>> List(const std::string& prefix);

  [[nodiscard]] uint64_t fetched_bytes() const { return fetched_bytes_; }
  [[nodiscard]] uint64_t outages() const { return outages_; }  // Calls that ran out of patience.

 private:
  explicit Bucket(const Settings& settings) : settings_(settings) {}
  [[nodiscard]] std::string PathOf(const std::string& key) const;
  Expected<std::string> Try(const std::string& method, const std::string& target,
                            std::string_view body, Millis limit);
  Expected<std::string> Call(const std::string& method, const std::string& target,
                             std::string_view body = {});

  const Settings& settings_;
  std::atomic<uint64_t> fetched_bytes_ = 0;
  std::atomic<uint64_t> outages_ = 0;
  std::mutex mutex_;
  std::vector<void*> idle_;  // libcurl's handles, each with its connection.
};

// One page of S3's answer to ListObjectsV2.
struct BucketListing {
  std::vector<Bucket::Object> objects;
  std::string next_token;  // Empty on the last page.
};
Expected<BucketListing> ReadBucketListing(std::string_view xml);

}  // namespace blastcell::cluster
