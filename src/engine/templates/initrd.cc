#include "engine/templates/initrd.h"

#include <fmt/core.h>
#include <sys/stat.h>

namespace blastcell::templates {
namespace {

// The format is in the kernel's Documentation/driver-api/early-userspace/buffer-format.rst.
class Archive {
 public:
  void Add(std::string_view name, uint32_t mode, std::string_view content = {}, int major = 0,
           int minor = 0) {
    bytes += "070701";
    const size_t fields[] = {++inode_,
                             mode,
                             0,
                             0,
                             1,
                             0,
                             content.size(),
                             0,
                             0,
                             static_cast<size_t>(major),
                             static_cast<size_t>(minor),
                             name.size() + 1,
                             0};
    for (const size_t field : fields) bytes += fmt::format("{:08x}", field);
    bytes += name;
    bytes += '\0';
    Pad();
    bytes += content;
    Pad();
  }
  std::string bytes;

 private:
  void Pad() { bytes.resize((bytes.size() + 3) / 4 * 4); }
  size_t inode_ = 0;
};

}  // namespace

Expected<Modules> ReadModules(const Path& folder) {
  Modules modules;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
    modules[entry.path().filename()] = TRY(ReadFile(entry.path()));
  }
  if (error) return FailWithCode(error.value(), Cat("cannot list ", folder));
  return modules;
}

std::string MakeInitrd(std::string_view init, const Modules& modules, const Files& files) {
  Archive archive;
  archive.Add("init", S_IFREG | 0755, init);
  archive.Add("dev", S_IFDIR | 0755);
  archive.Add("dev/console", S_IFCHR | 0600, {}, 5, 1);
  archive.Add("modules", S_IFDIR | 0755);
  for (const auto& [name, content] : modules) {
    archive.Add("modules/" + name, S_IFREG | 0644, content);
  }
  for (const auto& [path, content] : files) {
    // The kernel makes no folder by itself, and does not mind one that it has already.
    for (size_t end = 0; (end = path.find('/', end + 1)) != std::string::npos;) {
      archive.Add(path.substr(1, end - 1), S_IFDIR | 0755);
    }
    archive.Add(path.substr(1), S_IFREG | 0755, content);
  }
  archive.Add("TRAILER!!!", 0);
  return std::move(archive.bytes);
}

}  // namespace blastcell::templates
