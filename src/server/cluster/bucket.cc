#include "server/cluster/bucket.h"

#define CURL_DISABLE_TYPECHECK
#include <curl/curl.h>

#include <pugixml.hpp>
#include <thread>

#include "base/hash.h"
#include "base/text.h"
#include "server/cluster/shared_library.h"
#include "server/http/url.h"

namespace blastcell::cluster {
namespace {

// clang-format off
#define FUNCTIONS(F) \
  F(curl_global_init) F(curl_easy_init) F(curl_easy_reset) F(curl_easy_cleanup) \
  F(curl_easy_setopt) F(curl_easy_getinfo) F(curl_easy_perform) F(curl_easy_strerror) \
  F(curl_slist_append) F(curl_slist_free_all)
// clang-format on

struct {
  FUNCTIONS(DECLARE_FUNCTION)
} library;

Status Load() {
  void* handle = TRY(OpenLibrary("libcurl.so.4"));
  FUNCTIONS(LOAD_FUNCTION)
  library.curl_global_init(CURL_GLOBAL_DEFAULT);
  return {};
}

size_t AppendToBody(char* bytes, size_t /*one*/, size_t count, void* into) {
  auto& received = *static_cast<std::string*>(into);
  if (received.size() + count > Bucket::kMaxObjectBytes) return 0;
  received.append(bytes, count);
  return count;
}

// S3's word for why it refused, if its answer has one.
std::string ErrorCodeIn(std::string_view xml) {
  pugi::xml_document document;
  document.load_buffer(xml.data(), xml.size());
  return document.child("Error").child_value("Code");
}

Expected<std::string> OutcomeOfTransfer(CURLcode code, const char* detail, int64_t status,
                                        std::string body) {
  if (code != CURLE_OK) {
    const bool lasting = code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CACERT_BADFILE;
    return Fail(lasting ? Fault::kLab : Fault::kTimeout,
                *detail != '\0' ? detail : library.curl_easy_strerror(code));
  }
  if (status / 100 == 2) return body;
  const std::string why = ErrorCodeIn(body);
  // AWS sends these two as 400. A token may be about to be replaced in its file.
  const bool passing = status >= 500 || status == 408 || status == 429 || why == "RequestTimeout" ||
                       why == "ExpiredToken";
  return Fail(passing ? Fault::kTimeout : (status == 404 ? Fault::kNotFound : Fault::kLab),
              "it answered ", status, " ", Printable(why.substr(0, 100)));
}

// AWS needs the region of a new bucket, but refuses the name of its first one.
std::string CreationRequest(const std::string& region) {
  if (region == Settings::S3().region) return "";
  return Cat(R"(<CreateBucketConfiguration xmlns="http://s3.amazonaws.com/doc/2006-03-01/">)",
             "<LocationConstraint>", region, "</LocationConstraint></CreateBucketConfiguration>");
}

}  // namespace

Expected<BucketListing> ReadBucketListing(std::string_view xml) {
  pugi::xml_document document;
  const bool whole = document.load_buffer(xml.data(), xml.size());
  const pugi::xml_node result = document.child("ListBucketResult");
  if (!whole || !result) return Fail(Fault::kLab, "the bucket's answer is not a list of objects");
  BucketListing listing;
  for (const pugi::xml_node& object : result.children("Contents")) {
    listing.objects.push_back({object.child_value("Key"), object.child("Size").text().as_ullong()});
  }
  if (result.child("IsTruncated").text().as_bool()) {
    listing.next_token = result.child_value("NextContinuationToken");
  }
  return listing;
}

Expected<std::unique_ptr<Bucket>> Bucket::Open(const Settings& settings) {
  static const Status loaded = Load();
  TRY(loaded);
  std::unique_ptr<Bucket> bucket(new Bucket(settings));
  const auto probe = [&] {
    return bucket->Try("GET", Cat("?list-type=2&max-keys=1&prefix=", settings.name), {}, 10s);
  };
  auto found = probe();
  if (!found && found.error().fault == Fault::kNotFound) {
    const auto made = bucket->Try("PUT", "", CreationRequest(settings.s3.region), 10s);
    found = probe();  // Another process may have been first.
    if (!found && !made) found = Within("it is missing, and cannot be made", made.error());
  }
  if (found) return bucket;
  return Fail(Fault::kLab, "cannot use the bucket ", settings.s3.bucket, " at ",
              settings.s3.endpoint, ": ", found.error().message);
}

Bucket::~Bucket() {
  for (void* handle : idle_) library.curl_easy_cleanup(handle);
}

std::string Bucket::PathOf(const std::string& key) const {
  return Cat("/", settings_.name, "/", key);
}

Expected<std::string> Bucket::Try(const std::string& method, const std::string& target,
                                  std::string_view body, Millis limit) {
  const Expected<S3Keys> keys = settings_.s3.login.Current();
  if (!keys) return Fail(Fault::kTimeout, keys.error().message);  // Its file may be half written.
  std::unique_lock lock(mutex_);
  CURL* handle = idle_.empty() ? library.curl_easy_init() : idle_.back();
  if (!idle_.empty()) idle_.pop_back();
  lock.unlock();
  const auto set = [&](CURLoption option, auto value) {
    library.curl_easy_setopt(handle, option, value);
  };
  const Settings::S3& s3 = settings_.s3;
  curl_slist* headers = nullptr;
  for (const std::string& header : {"x-amz-content-sha256: " + Sha256(body),
                                    std::string("Content-Type: application/octet-stream")}) {
    headers = library.curl_slist_append(headers, header.c_str());
  }
  if (!keys->session_token.empty()) {
    headers = library.curl_slist_append(headers,
                                        Cat("x-amz-security-token: ", keys->session_token).c_str());
  }
  std::string received;
  char detail[CURL_ERROR_SIZE] = "";
  set(CURLOPT_URL, Cat(s3.endpoint, "/", s3.bucket, target).c_str());
  set(CURLOPT_CUSTOMREQUEST, method.c_str());
  set(CURLOPT_NOBODY, method == "HEAD" ? 1L : 0L);
  if (method == "PUT") {
    set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(body.size()));
    set(CURLOPT_POSTFIELDS, body.empty() ? "" : body.data());
  }
  set(CURLOPT_HTTPHEADER, headers);
  set(CURLOPT_AWS_SIGV4, Cat("aws:amz:", s3.region, ":s3").c_str());
  set(CURLOPT_USERNAME, keys->access_key.c_str());
  set(CURLOPT_PASSWORD, keys->secret_key.c_str());
  if (!s3.authority.empty()) {
    set(CURLOPT_CAINFO, s3.authority.c_str());
    set(CURLOPT_CAPATH, static_cast<const char*>(nullptr));
  }
  set(CURLOPT_PROXY, "");
  set(CURLOPT_HTTP_VERSION, long{CURL_HTTP_VERSION_1_1});
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_TIMEOUT_MS, long{limit.count()});
  set(CURLOPT_CONNECTTIMEOUT, 10L);
  set(CURLOPT_LOW_SPEED_LIMIT, 1L);
  set(CURLOPT_LOW_SPEED_TIME, 15L);
  set(CURLOPT_ERRORBUFFER, detail);
  set(CURLOPT_WRITEFUNCTION, AppendToBody);
  set(CURLOPT_WRITEDATA, &received);
  const CURLcode code = library.curl_easy_perform(handle);
  long status = 0;
  library.curl_easy_getinfo(handle, CURLINFO_RESPONSE_CODE, &status);
  library.curl_easy_reset(handle);
  library.curl_slist_free_all(headers);
  fetched_bytes_ += received.size();
  lock.lock();
  idle_.push_back(handle);
  lock.unlock();
  return OutcomeOfTransfer(code, detail, status, std::move(received));
}

Expected<std::string> Bucket::Call(const std::string& method, const std::string& target,
                                   std::string_view body) {
  const Deadline deadline = After(settings_.s3.patience);
  for (Millis pause = 50ms;; pause = std::min<Millis>(2 * pause, 2s)) {
    const auto left = std::chrono::duration_cast<Millis>(deadline - Now());
    auto reply = Try(method, target, body, std::max<Millis>(left, 1s));
    if (reply) return reply;
    if (reply.error().fault != Fault::kTimeout) return Within("the bucket", reply.error());
    if (After(pause) > deadline) {
      ++outages_;
      return Within("the bucket is not available", reply.error());
    }
    std::this_thread::sleep_for(pause);
  }
}

Expected<std::string> Bucket::Get(const std::string& key) { return Call("GET", PathOf(key)); }

Expected<bool> Bucket::Has(const std::string& key) {
  const auto found = Call("HEAD", PathOf(key));
  if (found || found.error().fault == Fault::kNotFound) return found.has_value();
  return Failure(found.error());
}

Status Bucket::Put(const std::string& key, std::string_view bytes) {
  TRY(Call("PUT", PathOf(key), bytes));
  return {};
}

Status Bucket::Delete(const std::string& key) {
  const auto deleted = Try("DELETE", PathOf(key), {}, 2s);
  if (deleted || deleted.error().fault == Fault::kNotFound) return {};
  return Within("the bucket", deleted.error());
}

Expected<std::vector<Bucket::Object>> Bucket::List(const std::string& prefix) {
  const std::string root = settings_.name + "/";
  std::vector<Object> all;
  for (std::string token;;) {
    // libcurl 7.88 signs the query as it is, so it must be sorted and escaped already.
    const std::string page = TRY(
        Call("GET", Cat("?", token.empty() ? "" : "continuation-token=" + http::Escape(token) + "&",
                        "list-type=2&prefix=", http::Escape(root + prefix))));
    BucketListing listing = TRY(ReadBucketListing(page));
    for (const Object& object : listing.objects) {
      if (object.key.starts_with(root))
        all.push_back({object.key.substr(root.size()), object.size});
    }
    if (listing.next_token.empty()) return all;
    token = std::move(listing.next_token);
  }
}

}  // namespace blastcell::cluster
