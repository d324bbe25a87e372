#pragma once
#include <boost/describe/members.hpp>

#include "base/cat.h"
#include "engine/network/protocol.h"
#include "model/traffic.h"

// The fields of a receipt, named by the members of model/traffic.h that they fill. The names are
// found at compile time, so the helper needs no codec.
namespace blastcell::network {
namespace detail {

template <typename Pointer>
struct MemberTraits;

template <typename Value, typename Entry>
struct MemberTraits<Value Entry::*> {
  using Members = boost::describe::describe_members<Entry, boost::describe::mod_any_access>;
  // A list grows by one item at a time.
  using Item =
      std::conditional_t<std::is_same_v<Value, std::vector<std::string>>, std::string, Value>;
};

template <auto Member, template <typename...> class List, typename... Members>
consteval std::string_view NameAmong(List<Members...> /*unused*/) {
  std::string_view name;
  const auto consider = [&]<typename One>(One /*unused*/) {
    if constexpr (std::is_same_v<std::remove_const_t<decltype(One::pointer)>, decltype(Member)>) {
      if (One::pointer == Member) name = One::name;
    }
  };
  (consider(Members()), ...);
  return name;
}

template <auto Member>
inline constexpr std::string_view kMemberName =
    NameAmong<Member>(typename MemberTraits<decltype(Member)>::Members());

}  // namespace detail

template <auto Member>
Field FieldOf(typename detail::MemberTraits<decltype(Member)>::Item value) {
  std::string name(detail::kMemberName<Member>);
  if constexpr (std::is_same_v<decltype(value), std::string>) {
    return {std::move(name), std::move(value)};
  } else {
    return {std::move(name), Cat(static_cast<uint64_t>(value))};
  }
}

// A body is sent in pieces under one name, such as "data". The ledger fills in data_sha256,
// data_size and data_preview.
inline constexpr std::string_view kBodyHashSuffix = "_sha256";

template <auto HashMember>
  requires(detail::kMemberName<HashMember>.ends_with(kBodyHashSuffix))
inline constexpr std::string_view kBodyOf = detail::kMemberName<HashMember>.substr(
    0, detail::kMemberName<HashMember>.size() - kBodyHashSuffix.size());

inline constexpr std::string_view kDataBody = kBodyOf<&model::Connection::data_sha256>;
inline constexpr std::string_view kReplyBody = kBodyOf<&model::Connection::reply_sha256>;
inline constexpr std::string_view kRequestBody = kBodyOf<&model::HttpExchange::body_sha256>;
inline constexpr std::string_view kResponseBody = kBodyOf<&model::HttpExchange::response_sha256>;
inline constexpr std::string_view kMailBody = kBodyOf<&model::Mail::message_sha256>;
inline constexpr std::string_view kTransferBody = kBodyOf<&model::Transfer::content_sha256>;
inline constexpr std::string_view kSecondStageBody = kBodyOf<&model::SecondStage::content_sha256>;

}  // namespace blastcell::network
