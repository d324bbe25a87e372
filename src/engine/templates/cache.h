#pragma once
#include <functional>
#include <string_view>

#include "base/files.h"
#include "base/log.h"

namespace blastcell::templates {

// Fills `draft`. Every program that it starts must inherit `lock`: should we be killed, the next
// maker then waits for them to end before it clears their folder.
using Fill = std::function<Status(const Path& draft, const Fd& lock)>;

enum class Renew : bool { kNo, kYes };  // Whether to make again what is there already.

// Makes `folder` in the cache, unless it is there. It appears whole or not at all, even after a
// power cut. Makers that name the same `lock_file` take turns.
Status MakeOnce(const Path& folder, const Path& lock_file, std::string_view doing,
                const Progress& progress, const Fill& fill, Renew renew = Renew::kNo);

}  // namespace blastcell::templates
