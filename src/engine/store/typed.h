#pragma once
#include "codec/codec.h"
#include "engine/store/store.h"

// Records as described structs, each of which names its kind as `kKind`. A record that does not fit
// its struct is damaged (kConflict). Unknown members are skipped, since a later release may share
// the store.
namespace blastcell::store {
namespace detail {

Status FromBody(const Json& body, std::string_view kind, std::string_view id,
                const codec::Type& type, void* record);
Status Read(Store& store, std::string_view kind, std::string_view id, const codec::Type& type,
            void* record);
Status ReadAll(Store& store, std::string_view kind, const Query& query, const codec::Type& type,
               const std::function<void(void* record)>& take);

}  // namespace detail

template <typename T>
Expected<T> FromBody(const Json& body, std::string_view id) {
  T record;
  TRY(detail::FromBody(body, T::kKind, id, codec::TypeOf<T>(), &record));
  return record;
}

template <typename T>
Expected<T> Read(Store& store, std::string_view id) {
  T record;
  TRY(detail::Read(store, T::kKind, id, codec::TypeOf<T>(), &record));
  return record;
}

template <typename T>
Expected<std::vector<T>> ReadAll(Store& store, const Query& query = {}) {
  std::vector<T> records;
  const auto take = [&](void* record) { records.push_back(std::move(*static_cast<T*>(record))); };
  TRY(detail::ReadAll(store, T::kKind, query, codec::TypeOf<T>(), take));
  return records;
}

template <typename T>
Change ChangeOf(const std::string& id, const T& record) {
  return {T::kKind, id, codec::Encode(record)};
}

template <typename T>
Status Write(Store& store, const std::string& id, const T& record) {
  return store.Commit({ChangeOf(id, record)});
}

}  // namespace blastcell::store
