#pragma once
#include <string>
#include <vector>

#include "engine/sandbox/sandbox.h"

// What the agent does for us. Every answer rests on the guest's word, and is bounded here. A
// missing guest file is kNotFound, and any other refusal by the guest is kBadInput. An agent that
// stays silent for kAgentPatience when it owes an answer gives kGuestLost.
namespace blastcell::sandbox {

inline constexpr Millis kAgentPatience = 60s;

Expected<Stream> StartCommand(Sandbox& sandbox, Command command);
// Keeps at most `cap` bytes each of standard output and standard error.
Expected<Result> RunCommand(Sandbox& sandbox, Command command, size_t cap = 16 << 20,
                            std::string_view input = {});

struct NewFile {
  std::string path;  // Missing folders are created.
  uint32_t mode = 0644;
  std::string owner = "root";
};
// Returns the size. An existing file is replaced only once all of the new one has arrived.
Expected<uint64_t> PutFile(Sandbox& sandbox, const NewFile& file, const Source& source);
// Regular files only. kBadInput past `limit` bytes.
Expected<uint64_t> GetFile(Sandbox& sandbox, const std::string& path, const Sink& sink,
                           uint64_t limit);
Expected<std::string> GetSmallFile(Sandbox& sandbox, const std::string& path, size_t limit);
Expected<FileInfo> StatFile(Sandbox& sandbox, const std::string& path);  // Follows links.
// Does not follow links. At most 100,000 entries.
Expected<std::vector<FileInfo>> ListFolder(Sandbox& sandbox, const std::string& path);
Status RemovePath(Sandbox& sandbox, const std::string& path);  // A folder goes with its content.

// Writes the guest's caches and journal to its disk, so that FreezeDisk sees a clean filesystem.
Status FlushDisk(Sandbox& sandbox, Millis patience = kAgentPatience);
// Call it before a snapshot is stored, whose disk may one day be booted without its memory. It
// flushes the disk of a running guest, if that answers within half a minute and there is room.
void PrepareToStore(Sandbox& sandbox, const Path& layer_folder);

Status WarmUpShell(Sandbox& sandbox);  // A WarmUp for a sandbox that will run commands.

// A TCP connection to the guest's loopback, through the agent and not the guest's network.
Expected<Stream> ConnectPort(Sandbox& sandbox, uint16_t port);
// Returns once the tracer (guest/tracer/tracer.h) records. Its bytes arrive as kOut events;
// any byte that is written ends a hold, CloseWrite stops it, and kEnd follows its last bytes.
Expected<Stream> StartTrace(Sandbox& sandbox, std::string_view options);

}  // namespace blastcell::sandbox
