#include "server/client/transfer.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <thread>

#include "base/text.h"
#include "server/client/messages/jobs.h"

namespace blastcell::client {
namespace {

namespace fs = std::filesystem;

Failure Unusable(const Path& path, std::string_view why) {
  return Fail(Fault::kBadInput, Printable(path.native()), ": ", why);
}

bool IsWithin(const Path& path, const Path& folder) {
  return std::ranges::mismatch(folder, path).in1 == folder.end();
}

class Uploader {
 public:
  Uploader(Client& client, const std::string& id) : client_(client), base_("/v1/uploads/" + id) {}

  Status Add(const Input& input) {
    if (input.content) {
      return Put(input.name, false, [&] { return SourceFrom(std::string_view(*input.content)); });
    }
    std::error_code error;
    const Path root = fs::canonical(input.path, error);
    if (error) return Unusable(input.path, Lower(error.message()));
    return AddPath(input.name, input.path, root, input.executable);
  }

 private:
  Status Put(const std::string& name, bool executable, const std::function<Source()>& open) {
    const std::string target = WithQuery(base_ + "/files", api::UploadQuery{name, executable});
    for (int retries = 0;; ++retries) {
      const auto sent = client_.Upload<void>("PUT", target, open());
      if (sent) return {};
      if (sent.error().fault != Fault::kBusy || retries == 30) return Failure(sent.error());
      std::this_thread::sleep_for(1s);
    }
  }

  Status AddPath(const std::string& name, const Path& path, const Path& root,
                 bool executable = false) {
    struct stat info {};
    if (stat(path.c_str(), &info) != 0) return Unusable(path, Lower(std::strerror(errno)));
    if (S_ISDIR(info.st_mode)) return AddFolder(name, path, root);
    if (!S_ISREG(info.st_mode)) return Unusable(path, "not a regular file or a folder");
    const Fd file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
    if (!file) return Unusable(path, Lower(std::strerror(errno)));
    return Put(name, executable || (info.st_mode & S_IXUSR) != 0, [&] {
      lseek(file.get(), 0, SEEK_SET);
      return SourceFrom(file.get());
    });
  }

  Status AddFolder(const std::string& name, const Path& path, const Path& root) {
    if (!name.empty()) TRY(client_.Post<void>(WithQuery(base_ + "/folders", api::NameQuery{name})));
    std::error_code error;
    const Path here = fs::canonical(path, error);
    for (fs::directory_iterator at(path, error), end; at != end; at.increment(error)) {
      const Path& entry = at->path();
      if (std::error_code broken; at->is_symlink(broken)) {
        const Path target = fs::canonical(entry, broken);
        if (broken) return Unusable(entry, "a link that leads nowhere");
        if (!IsWithin(target, root)) return Unusable(entry, "a link that leaves its folder");
        if (IsWithin(here, target)) return Unusable(entry, "a link to a folder that holds it");
      }
      TRY(AddPath(Path(name) / entry.filename(), entry, root));
    }
    if (error) return Unusable(path, Lower(error.message()));
    return {};
  }

  Client& client_;
  std::string base_;
};

}  // namespace

Expected<std::string> UploadInputs(Client& client, const std::vector<Input>& inputs) {
  const std::string id = TRY(client.Post<api::Upload>("/v1/uploads")).id;
  Uploader uploader(client, id);
  for (const Input& input : inputs) {
    if (const Status added = uploader.Add(input); !added) {
      (void)client.Delete("/v1/uploads/" + id);
      return Failure(added.error());
    }
  }
  return id;
}

}  // namespace blastcell::client
