#pragma once
#include <functional>
#include <list>
#include <memory>
#include <string>

#include "server/api/handler.h"

namespace blastcell::api {

// A handler without its types.
using Handler = std::function<Status(Services&, Call&)>;

// Filled before the server starts, and thread-safe from then on.
class Router {
 public:
  Router();
  ~Router();

  // server/api/handler.h says what `handler` may be.
  template <typename Function>
  void Add(Route route, Function handler) {
    using Signature = decltype(std::function(handler));
    detail::Invoker invoker =
        detail::Adapt(route, std::move(handler), static_cast<Signature*>(nullptr));
    Insert(std::move(route), std::move(invoker));
  }
  void AddDialect(Dialect dialect) { dialects_.push_back(std::move(dialect)); }
  void AddJobTypes(JobTypes types) { jobs_.push_back(std::move(types)); }  // For the document.
  // Puts what `wrap` returns in the place of each handler.
  void Wrap(const std::function<Handler(const Route&, Handler)>& wrap);
  [[nodiscard]] std::string OpenApi(int indent = -1) const;  // As JSON.

  // Whether a dialect has this word, in lower case, in the place of "bearer".
  [[nodiscard]] bool HasKeyScheme(const std::string& scheme) const;

  void Attach(Services& services) { services_ = &services; }  // Before the first Run.
  struct Entry;
  // The call's route, or null with `allowed` set to the methods that its path does have.
  const Entry* Match(Call& call, std::string& allowed) const;
  static const Route& RouteOf(const Entry& entry);
  Status Run(const Entry& entry, Call& call) const;

 private:
  void Insert(Route route, detail::Invoker invoker);

  std::vector<std::unique_ptr<Entry>> entries_;
  std::list<Dialect> dialects_;
  std::vector<JobTypes> jobs_;
  Services* services_ = nullptr;
};

}  // namespace blastcell::api
