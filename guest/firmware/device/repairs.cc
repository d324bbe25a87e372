#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <sys/utsname.h>

#include <algorithm>

#include "base/text.h"
#include "guest/firmware/device/commands.h"

namespace blastcell::device {
namespace {

struct Node {
  const char* path;
  unsigned major, minor;
};
constexpr Node kNodes[] = {{"/dev/null", 1, 3},    {"/dev/zero", 1, 5},   {"/dev/random", 1, 8},
                           {"/dev/urandom", 1, 9}, {"/dev/ttyS0", 4, 64}, {"/dev/tty", 5, 0},
                           {"/dev/console", 5, 1}, {"/dev/ptmx", 5, 2}};

// A dangling link counts as present: the boot scripts will make its target.
bool Missing(const std::string& path) {
  struct stat status {};
  return lstat(path.c_str(), &status) != 0;
}

void SupplyBasics(const Notes& notes) {
  utsname system{};
  uname(&system);
  std::vector<std::string> made;
  for (const std::string& folder : std::vector<std::string>{
           "/dev", "/dev/pts", "/proc", "/sys", "/tmp", "/etc", "/root", "/var", "/var/run",
           "/var/log", "/var/lock", Cat("/lib/modules/", system.release)}) {
    if (Missing(folder) && MakeFolders(folder)) made.push_back(folder);
  }
  for (const auto& [path, major, minor] : kNodes) {
    if (mknod(path, S_IFCHR | 0666, makedev(major, minor)) == 0) made.emplace_back(path);
  }
  for (const auto& [path, content] :
       {Pair{"/etc/passwd", "root:*:0:0:root:/root:/bin/sh\n"}, Pair{"/etc/group", "root:x:0:\n"},
        Pair{"/etc/hosts", "127.0.0.1 localhost\n"}, Pair{"/etc/resolv.conf", ""}}) {
    if (Missing(path) && WriteFile(path, content)) made.push_back(path);
  }
  if (!made.empty()) notes.Add("missing_files", "created " + Join(made, " "));
}

Status Append(const Path& file, std::string_view text) {
  return WriteFile(file, Cat(ReadFile(file).value_or(""), "\n", text));
}

Status SupplyNvram(const Plan& plan, const Notes& notes) {
  TRY(MakeFolders(kNvramFolder));
  for (const auto& [key, value] : plan.nvram) TRY(WriteFile(NvramFile(key), value, 0666));
  TRY(WriteFile(kShim, plan.nvram_library, 0755));
  (void)Append("/etc/ld.so.preload", Cat(kShim, "\n"));  // For programs that lose LD_PRELOAD.
  notes.Add("nvram", Cat("a library answers from ", plan.nvram.size(),
                         " values, and with an empty one for any other key"));
  return {};
}

Status Trust(const std::string& authority, const Notes& notes) {
  std::vector<std::string> bundles = {"/etc/ssl/certs/ca-certificates.crt"};
  for (const char* other : {"/etc/ssl/cert.pem", "/etc/ssl/certs/ca-bundle.crt",
                            "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/cacert.pem"}) {
    if (Exists(other)) bundles.emplace_back(other);
  }
  TRY(MakeFolders("/etc/ssl/certs"));
  for (const std::string& bundle : bundles) TRY(Append(bundle, authority));
  notes.Add("trust_ca", "added the lab's certificate to " + Join(bundles, " "));
  return {};
}

}  // namespace

std::string NvramFile(std::string key) {
  std::replace(key.begin(), key.end(), '/', '_');
  return Cat(kNvramFolder, "/=", key);
}

Status Repair(const Plan& plan, const Notes& notes) {
  const mode_t mask = umask(0);
  SupplyBasics(notes);
  if (!plan.nvram_library.empty()) TRY(SupplyNvram(plan, notes));
  umask(mask);
  if (!plan.authority.empty()) TRY(Trust(plan.authority, notes));
  for (const auto& [path, content] : plan.files) {
    TRY(MakeFolders(Path(path).parent_path()));
    RemoveTree(path);  // It may be a link to BusyBox.
    TRY(WriteFile(path, content, 0755));
    notes.Add("shim_file", "wrote " + Printable(path));
  }
  return {};
}

}  // namespace blastcell::device
