#include <sys/mount.h>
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

// Some loaders preload nothing, and some programs clear their environment.
Status PutInFront(const Pair& front) {
  const std::string vendors = TRY(ReadFile(front.name));
  if (vendors.find("nvram_bufget") != std::string::npos) {
    TRY(WriteFile(Cat(kNvramFolder, "/ralink"), ""));
  }
  TRY(WriteFile("/lib/libvendor-nvram.so", vendors, 0755));
  return WriteFile(front.name, front.value, 0755);
}

Status SupplyNvram(const Plan& plan) {
  TRY(MakeFolders(kNvramFolder));
  for (const auto& [key, value] : plan.nvram) TRY(WriteFile(NvramFile(key), value, 0666));
  if (plan.unset_nvram_is_null) TRY(WriteFile(Cat(kNvramFolder, "/unset-is-null"), ""));
  if (!plan.nvram_front.name.empty()) return PutInFront(plan.nvram_front);
  TRY(WriteFile(kShim, plan.nvram_library, 0755));
  (void)Append("/etc/ld.so.preload", Cat(kShim, "\n"));  // For programs that lose LD_PRELOAD.
  return {};
}

void MakeExecutable(const std::vector<std::string>& files, const Notes& notes) {
  for (const std::string& file : files) chmod(file.c_str(), 0755);
  if (!files.empty()) notes.Add("execute_bits", Cat(files.size(), " files had lost theirs"));
}

// Only those commands that the image lacks.
void SupplyBusybox(const Notes& notes) {
  InstallApplets();
  (void)MakeFolders("/bin");
  std::error_code ignored;
  for (const auto& applet : std::filesystem::directory_iterator(Cat(kToolboxInside, "/bin"))) {
    const Path link = "/bin" / applet.path().filename();
    if (!Exists(link)) std::filesystem::remove(link, ignored);
    std::filesystem::create_symlink(applet.path(), link, ignored);
  }
  notes.Add("busybox", "the image has no shell, so it got our BusyBox");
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
  const Path done = Cat(kToolboxInside, "/.repaired");
  const bool is_reboot = Exists(done);
  const mode_t mask = umask(0);
  if (!is_reboot) SupplyBasics(notes);
  mount("proc", "/proc", "proc", 0, "");  // A copy of a root may lack the table that names it.
  if (!is_reboot && !plan.nvram_library.empty()) TRY(SupplyNvram(plan));
  umask(mask);
  if (is_reboot) return {};
  TRY(WriteFile(done, ""));
  MakeExecutable(plan.executables, notes);
  if (!Exists("/bin/sh")) SupplyBusybox(notes);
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
