#include "cli/transfer.h"

#include <fcntl.h>
#include <unistd.h>

#include "cli/copy.h"
#include "cli/flags.h"
#include "cli/listing.h"
#include "server/client/messages/snapshots.h"
#include "server/client/messages/templates.h"

namespace blastcell::cli {
namespace {

constexpr char kExportHelp[] = "Write one, with all that it needs, to one file";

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
      return PrintResult(session, Pairs{{key, flags.id}, {"file", flags.file}}, "");
    }
    if (isatty(STDOUT_FILENO) != 0 || session.json()) {
      return Fail(Fault::kBadInput, "name a FILE to write to");
    }
    TRY(write(STDOUT_FILENO));
    return kExitOk;
  });
}

template <typename Made>
void AddImport(Command& command, const std::string& what, std::string Made::*key) {
  auto& name = command.Keep<std::string>();
  command.Option("FILE", name, Cat("An exported ", what, ", or - for standard input")).Required();
  command.Run([&name, what, key](Session& session) -> Expected<int> {
    const auto file = name == "-" ? Duplicate(STDIN_FILENO) : OpenFile(name, O_RDONLY);
    if (!file) return Fail(Fault::kBadInput, file.error().message);
    if (std::error_code ignored; std::filesystem::is_directory(name, ignored)) {
      return Fail(Fault::kBadInput, name, " is a folder");
    }
    client::Client& api = *TRY(session.Api(client::Need::kAnyServer));
    const auto made =
        TRY(api.Upload<Made>("POST", Cat("/v1/", what, "s/import"), SourceFrom(file->get())));
    return PrintResult(session, made, made.*key);
  });
}

}  // namespace

void AddSnapshotTransfer(Command& group) {
  AddExport(group.Add("export", kExportHelp), group.name, "id");
  AddImport(group.Add("import", "Read such a file, and print its id"), group.name,
            &api::Snapshot::id);
}

void AddTemplateTransfer(Command& group) {
  AddExport(group.Add("export", kExportHelp), group.name, "name");
  AddImport(group.Add("import", "Read such a file, and print its name"), group.name,
            &api::Template::name);
}

}  // namespace blastcell::cli
