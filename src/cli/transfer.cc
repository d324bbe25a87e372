#include "cli/transfer.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/json.h"
#include "cli/copy.h"
#include "cli/listing.h"

namespace blastcell::cli {
namespace {

void AddExport(Command& command, const std::string& what, const std::string& key) {
  struct Flags {
    std::string id;
    std::string file = "-";
  };
  auto& flags = command.Keep<Flags>();
  command.Option(key == "id" ? "ID" : "NAME", flags.id, "The " + what).Required();
  command.Option("FILE", flags.file, "Where to (default: standard output)");
  command.Option("-o,--out", flags.file, "The same as FILE").Shown("FILE");
  command.Run([&flags, what, key](Session& session) -> Expected<int> {
    client::Client& api = *TRY(session.Api(client::Need::kAnyServer));
    const auto write = [&](int fd) {
      return api.Download(Cat("/v1/", what, "s/", http::Escape(flags.id), "/export"), SinkTo(fd));
    };
    if (flags.file != "-") {
      TRY(SaveAs(flags.file, write));
      return PrintResult(session, {{key, flags.id}, {"file", flags.file}}, "");
    }
    if (isatty(STDOUT_FILENO) != 0 || session.json()) {
      return Fail(Fault::kBadInput, "name a FILE to write to");
    }
    TRY(write(STDOUT_FILENO));
    return kExitOk;
  });
}

void AddImport(Command& command, const std::string& what, const std::string& key) {
  auto& name = command.Keep<std::string>();
  command.Option("FILE", name, Cat("An exported ", what, ", or - for standard input")).Required();
  command.Run([&name, what, key](Session& session) -> Expected<int> {
    const auto file = name == "-" ? Duplicate(STDIN_FILENO) : OpenFile(name, O_RDONLY);
    if (!file) return Fail(Fault::kBadInput, file.error().message);
    if (std::error_code ignored; std::filesystem::is_directory(name, ignored)) {
      return Fail(Fault::kBadInput, name, " is a folder");
    }
    client::Client& api = *TRY(session.Api(client::Need::kAnyServer));
    const Json made =
        TRY(api.Upload("POST", Cat("/v1/", what, "s/import"), SourceFrom(file->get())));
    return PrintResult(session, made, Text(made, key));
  });
}

}  // namespace

void AddExportAndImport(Command& group, const std::string& key) {
  AddExport(group.Add("export", "Write one, with all that it needs, to one file"), group.name, key);
  AddImport(group.Add("import", "Read such a file, and print its " + key), group.name, key);
}

}  // namespace blastcell::cli
