#include "engine/network/helper/server.h"

namespace blastcell::network::helper {
namespace {

constexpr size_t kBytesAtOnce = 32 << 10;

}  // namespace

void Server::TellOnce(Cut cut) {
  const unsigned bit = 1U << static_cast<unsigned>(cut);
  if ((told_.fetch_or(bit) & bit) != 0) return;
  Tell({.type = Notice::Type::kCut, .id = static_cast<uint64_t>(cut)});
}

void Receipt::Add(std::vector<Field> fields) const {
  if (server_ == nullptr) return;
  Notice notice{.type = Notice::Type::kReceipt, .id = id_, .kind = kind_};
  size_t size = 0;
  for (Field& field : fields) {
    if (field.value.size() > kMaxTextBytes) field.value.replace(kMaxTextBytes - 3, -1, "...");
    if (size > kBytesAtOnce) {
      server_->Tell(notice);
      notice.fields.clear();
      size = 0;
    }
    size += field.name.size() + field.value.size() + 8;
    notice.fields.push_back(std::move(field));
  }
  server_->Tell(notice);
}

void Receipt::Append(std::string_view body, std::string_view bytes) const {
  for (size_t at = 0; server_ != nullptr && at < bytes.size(); at += kBytesAtOnce) {
    server_->Tell({.type = Notice::Type::kReceipt,
                   .id = id_,
                   .kind = kind_,
                   .fields = {{std::string(body), std::string(bytes.substr(at, kBytesAtOnce))}}});
  }
}

}  // namespace blastcell::network::helper
