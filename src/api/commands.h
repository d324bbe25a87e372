#pragma once
#include <functional>
#include <string>

#include "api/call.h"
#include "sandbox/guest.h"

// Guest commands as the routes take and report them.
namespace blastcell::api {

extern const char* const kCommandMembers;  // The `properties` of a request, without the braces.
// Also notes the command for the audit log.
Expected<sandbox::Command> CommandOf(Call& call, const Json& request);
Json EndingJson(const sandbox::Ending& ending);

// Passes on a stream's output until it ends. Fails once the caller has hung up.
using OutputHandler = std::function<Status(bool is_error, std::string_view bytes)>;
Expected<sandbox::Ending> Relay(sandbox::Stream& stream, const Call& call,
                                const OutputHandler& handler);

// The length of the longest start of `bytes` that does not end within a UTF-8 character.
size_t WholeCharacters(std::string_view bytes);

}  // namespace blastcell::api
