#include "server/client/private_server.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <thread>

#include "base/hash.h"
#include "base/install.h"
#include "base/process.h"
#include "base/text.h"
#include "server/client/messages/server.h"
#include "server/http/sockets.h"

namespace blastcell::client {
namespace {

constexpr auto kPatience = 120s;
constexpr off_t kMaxLogBytes = 16 << 20;

std::string FileStamp(const Path& path) {
  struct stat info {};
  if (stat(path.c_str(), &info) != 0) return "";
  return Cat(info.st_ino, ":", info.st_size, ":", info.st_mtim.tv_sec, ".", info.st_mtim.tv_nsec);
}

// Whether a variable changes what a server does.
bool IsServerSetting(std::string_view entry) {
  for (const char* prefix : {"BLASTCELL_HOME=", "BLASTCELL_API", "BLASTCELL_TEST",
                             "BLASTCELL_BIN=", "BLASTCELL_ACCEL=auto"}) {
    if (entry.starts_with(prefix)) return false;
  }
  return entry.starts_with("BLASTCELL_") && !entry.ends_with('=');
}

Expected<Fd> OpenLog(const Path& file) {
  struct stat info {};
  if (stat(file.c_str(), &info) == 0 && info.st_size > kMaxLogBytes) {
    rename(file.c_str(), Cat(file, ".1").c_str());
  }
  return OpenFile(file, O_WRONLY | O_CREAT | O_APPEND);
}

// Makes commands take turns at starting and stopping the server. The lock is on the folder, so
// that root leaves no file in another account's.
Expected<Fd> TakeTurn(const Path& home) {
  Fd folder = TRY(OpenFile(home, O_RDONLY | O_DIRECTORY));
  // Longer than any turn takes, unless its command is itself frozen.
  for (const Deadline deadline = After(kPatience + 60s);
       flock(folder.get(), LOCK_EX | LOCK_NB) != 0;) {
    if (errno != EWOULDBLOCK && errno != EINTR) return FailErrno("cannot lock ", home);
    if (Now() > deadline) {
      return Fail(Fault::kTimeout, "another command is stuck starting or stopping the server of ",
                  home);
    }
    std::this_thread::sleep_for(5ms);
  }
  return folder;
}

// How to end a server that does not answer, if its process can be named.
std::string HowToKill(const Path& home) {
  const auto socket = http::DialUnix(SocketPath(home));
  ucred server{};
  socklen_t size = sizeof server;
  if (!socket || getsockopt(socket->get(), SOL_SOCKET, SO_PEERCRED, &server, &size) != 0 ||
      server.pid <= 0) {
    return "";
  }
  return Cat("; `kill -KILL ", server.pid, "` ends it, and jobs wait for the next");
}

// Returns once a server listens.
Status StartServer(const Path& home) {
  TRY(MakeHome(home));
  const Fd turn = TRY(TakeTurn(home));
  if (http::DialUnix(SocketPath(home))) return {};

  const Path log_path = home / "server.log";
  const Fd log = TRY(OpenLog(log_path));
  auto [from_server, to_us] = TRY(Pipe());
  Process server = TRY(Process::Start({.argv = {OwnExecutable(), "serve", "--private"},
                                       .env = {Cat("BLASTCELL_HOME=", home)},
                                       .fds = {-1, log.get(), log.get(), to_us.get()}}));
  to_us.Reset();
  const auto said =
      ReadToEnd(from_server.get(), 1 << 16, After(kPatience)).and_then(ReadReply<StartOutcome>);
  if (!said) return Fail(Fault::kLab, "the private server did not start; see ", log_path);
  if (said->error) return Fail(said->bad_input ? Fault::kBadInput : Fault::kLab, *said->error);
  server.Detach();
  return {};
}

// Why the server should be replaced, if it should.
struct Mismatch {
  bool build = false;
  bool settings = false;
};

Mismatch Compare(const api::ServerInfo& server) {
  if (!server.private_) return {};
  return {server.build != BuildStamp(), server.settings != SettingsStamp()};
}

}  // namespace

Status MakeHome(const Path& home) {
  if (struct stat lock{};
      geteuid() == 0 && stat(ServerLockPath(home).c_str(), &lock) == 0 && lock.st_uid != 0) {
    return Fail(Fault::kConflict, "the server of ", home, " runs as user ", lock.st_uid,
                ", who could not use what root wrote there; start that server first");
  }
  if (Exists(home)) return {};
  TRY(MakeFolders(home));
  chmod(home.c_str(), 0700);
  return {};
}

Path SocketPath(const Path& home) { return home / "api.sock"; }

Path ServerLockPath(const Path& home) { return home / "server.lock"; }

std::string BuildStamp() {
  std::vector<std::string> stamps{FileStamp(OwnExecutable())};
  std::error_code error;
  for (std::filesystem::recursive_directory_iterator at(Libexec(""), error), end; at != end;
       at.increment(error)) {
    if (at->is_regular_file(error)) stamps.push_back(FileStamp(at->path()));
  }
  // An allowlist's addresses mean something else in another network namespace.
  stamps.push_back(std::filesystem::read_symlink("/proc/self/ns/net", error));
  std::ranges::sort(stamps);
  return Sha256(Join(stamps, "\n"));
}

std::string SettingsStamp() {
  std::vector<std::string> settings;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (IsServerSetting(*entry)) settings.emplace_back(*entry);
  }
  std::ranges::sort(settings);
  return Sha256(Join(settings, "\n"));
}

Expected<std::unique_ptr<Client>> ConnectPrivate(const Path& home, Need need,
                                                 const Progress& progress) {
  auto client = TRY(
      Client::Open({.socket = SocketPath(home), .revive = [home] { return StartServer(home); }}));
  // The greeting also restarts the linger of a server that was about to leave.
  auto server = client->Get<api::ServerInfo>("/v1/server");
  if (!server && ServerLost(server.error())) server = client->Get<api::ServerInfo>("/v1/server");
  const Mismatch mismatch = Compare(TRY(std::move(server)));
  if (need == Need::kAnyServer || (!mismatch.build && !mismatch.settings)) return client;

  const auto stopped = StopServer(home, /*only_if_unused=*/true);
  if (stopped) return client;
  if (stopped.error().fault != Fault::kConflict) return Failure(stopped.error());
  // Another command may have replaced it meanwhile.
  const Mismatch still = Compare(TRY(client->Get<api::ServerInfo>("/v1/server")));
  if (still.settings) {
    return Fail(Fault::kConflict,
                "the private server is in use, and was started with other BLASTCELL_ settings; "
                "use the same ones, or end it and its sandboxes with `blastcell stop`");
  }
  if (still.build) {
    progress(
        "note: the private server is in use, and comes from another build or network namespace; "
        "`blastcell stop` ends it");
  }
  return client;
}

Expected<std::unique_ptr<Client>> Connect(Need need, const Progress& progress) {
  const std::string url = Environment("BLASTCELL_API");
  if (url.empty()) return ConnectPrivate(HomeFolder(), need, progress);
  return Client::Open({.url = url,
                       .key = std::string(Trim(Environment("BLASTCELL_API_KEY"))),
                       .authority = Environment("BLASTCELL_API_CA")});
}

Expected<bool> StopServer(const Path& home, bool only_if_unused) {
  const auto lock = OpenFile(ServerLockPath(home), O_RDONLY);
  if (!lock && lock.error().fault == Fault::kNotFound) return false;
  if (!lock) return Failure(lock.error());
  // No other command starts the next server until this one has gone.
  const Fd turn = TRY(TakeTurn(home));
  const auto client = TRY(Client::Open({.socket = SocketPath(home)}));
  const auto asked = client->Post<void>("/v1/server/stop", api::StopRequest{only_if_unused});
  if (!asked && asked.error().fault == Fault::kTimeout) {
    return Fail(Fault::kTimeout, asked.error().message, HowToKill(home));
  }
  if (!asked && !ServerLost(asked.error())) return Failure(asked.error());
  for (const Deadline deadline = After(kPatience); flock(lock->get(), LOCK_SH | LOCK_NB) != 0;) {
    if (Now() > deadline) return Fail(Fault::kTimeout, "the server of ", home, " does not stop");
    std::this_thread::sleep_for(5ms);
  }
  return asked.has_value();
}

}  // namespace blastcell::client
