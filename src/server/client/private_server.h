#pragma once
#include "server/client/client.h"

// The server that runs on demand in a state folder.
namespace blastcell::client {

// A new one is its owner's alone. Root is refused one in which another account's server has run.
Status MakeHome(const Path& home);
Path SocketPath(const Path& home);
Path ServerLockPath(const Path& home);  // Held by a server for as long as its process lives.

// What a server started by this process would be: its programs, and its BLASTCELL_ settings.
std::string BuildStamp();
std::string SettingsStamp();

// What `serve --private` writes to the command that started it, once it listens or has failed to.
struct StartOutcome {
  std::optional<std::string> error;
  bool bad_input = false;

  static void Annotate(codec::Notes<StartOutcome>& notes) { notes.HasDefaults(); }
};
BOOST_DESCRIBE_STRUCT(StartOutcome, (), (error, bad_input))

enum class Need {
  kAnyServer,     // Whichever runs, for looking at or ending what is there.
  kSameSettings,  // For starting guests. A server with other settings that is in use is refused.
};

// Connects to the server of `home`, and starts one if none runs. With kSameSettings, an unused
// private server of another build or with other settings is replaced first.
Expected<std::unique_ptr<Client>> ConnectPrivate(const Path& home, Need need,
                                                 const Progress& progress);
// The server that BLASTCELL_API names, or else the private one of BLASTCELL_HOME.
Expected<std::unique_ptr<Client>> Connect(Need need, const Progress& progress);

// Ends the server of `home` and waits for its process. Returns whether there was one. With
// `only_if_unused`, one that has sandboxes, jobs or calls, or that was started by `serve`, gives
// kConflict.
Expected<bool> StopServer(const Path& home, bool only_if_unused);

}  // namespace blastcell::client
