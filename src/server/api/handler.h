#pragma once
#include "server/api/call.h"

namespace blastcell::sandbox {
class Sandbox;
}

// A handler is a function whose signature says what its route takes and gives:
//
//   Expected<Snapshot> Take(Services&, Call&, sandbox::Sandbox&, Query<Q> query, Body<B> body);
//
// It lists only the parameters that it needs, in any order. The sandbox is the path's {id}. Q, B
// and the result are described types (codec/describe.h), from which the OpenAPI document is made.
// A request that does not fit them is refused before the handler runs.
//
// A handler that returns Status answers through the Call, or else with 204. One that only sometimes
// answers through the Call returns an empty std::optional then.
namespace blastcell::api {

struct Services;

template <typename T>
struct Query {
  const T& value;
  const T& operator*() const { return value; }
  const T* operator->() const { return &value; }
};

template <typename T>
struct Body {
  const T& value;
  const T& operator*() const { return value; }
  const T* operator->() const { return &value; }
};

namespace detail {

struct Arguments {
  Services& services;
  Call& call;
  sandbox::Sandbox* box = nullptr;
};

template <typename Parameter>
struct Supply;

template <>
struct Supply<Services&> {
  static void Declare(Route& /*unused*/) {}
  static Services& From(const Arguments& all) { return all.services; }
};

template <>
struct Supply<Call&> {
  static void Declare(Route& /*unused*/) {}
  static Call& From(const Arguments& all) { return all.call; }
};

template <>
struct Supply<sandbox::Sandbox&> {
  static void Declare(Route& route) { route.takes_sandbox = true; }
  static sandbox::Sandbox& From(const Arguments& all) { return *all.box; }
};

template <typename T>
struct Supply<Query<T>> {
  static void Declare(Route& route) { route.query_type = &codec::TypeOf<T>; }
  static Query<T> From(const Arguments& all) { return {*all.call.QueryAs<T>()}; }
};

template <typename T>
struct Supply<Body<T>> {
  static void Declare(Route& route) { route.body_type = &codec::TypeOf<T>; }
  static Body<T> From(const Arguments& all) { return {*all.call.BodyAs<T>()}; }
};

using Invoker = std::function<Status(const Arguments&)>;

template <typename Function, typename Reply, typename... Parameters>
Invoker Adapt(Route& route, Function handler,
              std::function<Expected<Reply>(Parameters...)>* /*signature*/) {
  (Supply<Parameters>::Declare(route), ...);
  if constexpr (!std::is_void_v<Reply>) route.reply_type = &codec::TypeOf<Reply>;
  return [handler = std::move(handler)]([[maybe_unused]] const Arguments& all) -> Status {
    if constexpr (std::is_void_v<Reply>) {
      return handler(Supply<Parameters>::From(all)...);
    } else {
      const Expected<Reply> reply = handler(Supply<Parameters>::From(all)...);
      return reply ? all.call.Deliver(codec::ViewOf(*reply)) : Failure(reply.error());
    }
  };
}

}  // namespace detail
}  // namespace blastcell::api
