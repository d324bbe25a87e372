#include "server/http/url.h"

#include <uriparser/Uri.h>

#include <algorithm>
#include <memory>

#include "base/text.h"

namespace blastcell::http {
namespace {

std::string_view TextOf(const UriTextRangeA& range) { return {range.first, range.afterLast}; }

}  // namespace

// uriparser takes a zero byte for the end, so both directions spell that one themselves.
std::string Escape(std::string_view bytes) {
  std::vector<std::string> parts = Split(bytes, '\0');
  for (std::string& part : parts) {
    std::string text(3 * part.size(), '\0');
    text.resize(uriEscapeA(part.c_str(), text.data(), URI_FALSE, URI_FALSE) - text.data());
    part = std::move(text);
  }
  return Join(parts, "%00");
}

std::string Unescape(std::string_view text) {
  std::string bytes = ReplaceAll(text, {"\0", 1}, "%00");
  bytes.resize(uriUnescapeInPlaceA(bytes.data()) - bytes.data());
  return bytes;
}

// Not uriDissectQueryMalloc, which would cut a value short at %00.
Query ParseQuery(std::string_view text) {
  Query query;
  for (std::string& pair : Split(text, '&')) {
    if (pair.empty()) continue;
    std::ranges::replace(pair, '+', ' ');
    const size_t equals = std::min(pair.find('='), pair.size());
    query.emplace_back(Unescape(pair.substr(0, equals)),
                       Unescape(pair.substr(std::min(equals + 1, pair.size()))));
  }
  return query;
}

std::string WithQuery(std::string path, const Query& query) {
  char separator = '?';
  for (const auto& [name, value] : query) {
    path += Cat(std::exchange(separator, '&'), Escape(name), "=", Escape(value));
  }
  return path;
}

std::optional<BaseUrl> ParseBaseUrl(std::string_view text) {
  UriUriA uri;
  if (text.empty() ||
      uriParseSingleUriExA(&uri, text.begin(), text.end(), nullptr) != URI_SUCCESS) {
    return std::nullopt;
  }
  const std::unique_ptr<UriUriA, void (*)(UriUriA*)> owner(&uri, uriFreeUriMembersA);
  BaseUrl url{Lower(TextOf(uri.scheme)), Lower(TextOf(uri.hostText))};
  if (url.scheme.empty() || url.host.empty() || uri.userInfo.first != nullptr ||
      uri.query.first != nullptr || uri.fragment.first != nullptr) {
    return std::nullopt;
  }
  if (uri.portText.first != nullptr) {
    const std::optional<int64_t> port = ParseInteger(TextOf(uri.portText));
    if (!port || *port > UINT16_MAX) return std::nullopt;
    url.port = *port;
  }
  for (const UriPathSegmentA* segment = uri.pathHead; segment != nullptr; segment = segment->next) {
    url.path.append("/").append(TextOf(segment->text));
  }
  while (url.path.ends_with('/')) url.path.pop_back();
  return url;
}

}  // namespace blastcell::http
