#pragma once
#include <cerrno>
#include <string>
#include <tl/expected.hpp>
#include <utility>

#include "base/cat.h"

namespace blastcell {

// Why an operation failed. What a sample did (exit, crash, timeout) is a value, never an Error.
// Stored agents send these as numbers, so add new ones at the end.
enum class Fault {
  kBadInput,     // The caller's mistake.
  kNotFound,     // No such sandbox, snapshot, template, job or guest file.
  kConflict,     // Not possible in the present state.
  kBusy,         // No room now; the same request may succeed later.
  kNoSpace,      // The host's disk is full.
  kTimeout,      // A deadline of ours passed.
  kGuestLost,    // The VM or its agent died, or broke the protocol.
  kLab,          // Any other failure of ours.
  kCancelled,    // Whoever asked for it no longer wants it.
  kUnreachable,  // A client got no connection to its server, or lost it.
};

struct Error {
  Fault fault = Fault::kLab;
  std::string message;  // One sentence for a person, in lower case, naming the cause.
};

template <typename T>
using Expected = tl::expected<T, Error>;
using Status = Expected<void>;
using Failure = tl::unexpected<Error>;

template <typename... Parts>
[[nodiscard]] Failure Fail(Fault fault, const Parts&... parts) {
  return Failure(Error{fault, Cat(parts...)});
}

// "<what>: <strerror>", as kNoSpace for a full disk and kLab otherwise.
[[nodiscard]] Failure FailWithCode(int code, const std::string& what);

template <typename... Parts>
[[nodiscard]] Failure FailErrno(const Parts&... parts) {
  const int code = errno;
  return FailWithCode(code, Cat(parts...));
}

// Puts "<context>: " in front of an error's message.
[[nodiscard]] Failure Within(const std::string& context, const Error& error);

namespace detail {
inline void Unwrap(Status&&) {}
template <typename T>
T Unwrap(Expected<T>&& result) {
  return std::move(*result);
}
}  // namespace detail
}  // namespace blastcell

// The value of an Expected; on an error, returns that error from the enclosing function.
// Keep it out of braced initialisers and argument lists that hold other owners: GCC does not
// destroy half-built temporaries when a statement expression returns.
#define TRY(...)                                                                 \
  __extension__({                                                                \
    auto try_result = (__VA_ARGS__);                                             \
    if (!try_result) return ::blastcell::Failure(std::move(try_result).error()); \
    ::blastcell::detail::Unwrap(std::move(try_result));                          \
  })
