#include <fcntl.h>
#include <unistd.h>

#include "base/json.h"
#include "base/text.h"
#include "cli/copy.h"
#include "cli/flags.h"
#include "cli/listing.h"

namespace blastcell::cli {
namespace {

void AddList(Command& command) {
  auto& meta = command.Keep<std::vector<std::string>>();
  command.Option("--meta", meta, "Only those with this metadata; repeatable").Shown("K=V");
  command.Run([&meta](Session& session) {
    return PrintList(session, http::WithQuery("/v1/snapshots", MetaQuery(meta)),
                     {"ID", "TEMPLATE", "SANDBOX", "SIZE", "CREATED", "METADATA"},
                     [](const Json& one) {
                       return Row{Text(one, "id"),
                                  Text(one, "template"),
                                  Text(one, "sandbox_id"),
                                  FormatSize(Integer(one, "size_bytes")),
                                  ShortTime(one, "created_at"),
                                  FormatPairs(Member(one, "metadata"))};
                     });
  });
}

void AddExport(Command& command) {
  struct Flags {
    std::string id;
    std::string file = "-";
  };
  auto& flags = command.Keep<Flags>();
  command.Option("ID", flags.id, "The snapshot").Required();
  command.Option("FILE", flags.file, "Where to (default: standard output)");
  command.Option("-o,--out", flags.file, "The same as FILE").Shown("FILE");
  command.Run([&flags](Session& session) -> Expected<int> {
    client::Client& api = *TRY(session.Api(client::Need::kAnyServer));
    const auto write = [&](int fd) {
      return api.Download(Cat("/v1/snapshots/", http::Escape(flags.id), "/export"), SinkTo(fd));
    };
    if (flags.file != "-") {
      TRY(SaveAs(flags.file, write));
      return PrintResult(session, {{"id", flags.id}, {"file", flags.file}}, "");
    }
    if (isatty(STDOUT_FILENO) != 0 || session.json()) {
      return Fail(Fault::kBadInput, "name a FILE to write to");
    }
    TRY(write(STDOUT_FILENO));
    return kExitOk;
  });
}

void AddImport(Command& command) {
  auto& name = command.Keep<std::string>();
  command.Option("FILE", name, "An exported snapshot, or - for standard input").Required();
  command.Run([&name](Session& session) -> Expected<int> {
    const auto file = name == "-" ? Duplicate(STDIN_FILENO) : OpenFile(name, O_RDONLY);
    if (!file) return Fail(Fault::kBadInput, file.error().message);
    if (std::error_code ignored; std::filesystem::is_directory(name, ignored)) {
      return Fail(Fault::kBadInput, name, " is a folder");
    }
    client::Client& api = *TRY(session.Api(client::Need::kAnyServer));
    const Json made = TRY(api.Upload("POST", "/v1/snapshots/import", SourceFrom(file->get())));
    return PrintResult(session, made, Text(made, "id"));
  });
}

}  // namespace

void AddSnapshotCommand(Command& root) {
  Command& group = root.Add("snapshot", "List, move and delete snapshots");
  AddList(group.Add("ls", "List them"));
  AddForEach(group, "rm", "Delete them; `gc` then frees their files", "DELETE", "/v1/snapshots");
  AddExport(group.Add("export", "Write one, with all that it needs, to one file"));
  AddImport(group.Add("import", "Read such a file, and print the new snapshot's id"));
}

}  // namespace blastcell::cli
