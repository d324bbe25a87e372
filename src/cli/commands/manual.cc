// Man pages, made from the declarations that also parse the command line.
#include "base/install.h"
#include "base/text.h"
#include "cli/parser.h"

namespace blastcell::cli {
namespace {

constexpr char kGeneral[] = R"(.SH EXIT STATUS
0: it ran, whatever it found. 1: \-\-fail\-on matched. 2: bad usage or input. 3: the lab failed.
A command in a guest passes on its own status, with 124 for a timeout and 125 for a lab failure.
.SH ENVIRONMENT
.TP
.B BLASTCELL_HOME
The state folder.
.TP
.B BLASTCELL_ACCEL
auto, kvm or tcg.
.TP
.BR BLASTCELL_API ", " BLASTCELL_API_KEY
A remote server and its key.
.PP
The manual in /usr/share/doc/blastcell has the rest.
)";

std::string Roff(std::string_view text) {
  std::string out = "\\&";
  for (const char c : text) {
    if (c == '\\' || c == '-') out += '\\';
    out += c == '\\' ? 'e' : c;
  }
  return out + "\n";
}

std::string Usage(const Command& command, const std::string& path) {
  std::string page;
  if (command.action) {
    std::string line = path + " [OPTIONS]";
    for (const Parameter& parameter : command.parameters) {
      if (parameter.name.starts_with('-')) continue;
      const bool many = std::holds_alternative<std::vector<std::string>*>(parameter.target);
      const std::string word = parameter.name + (many ? "..." : "");
      line += parameter.required ? " " + word : Cat(" [", word, "]");
    }
    if (!command.rest.name.empty()) line += Cat(" -- ", command.rest.name, "...");
    page = Cat(".SS\n", Roff(line), Roff(command.help + "."));
    for (const Parameter& parameter : command.parameters) {
      const std::string term = Cat(parameter.name, " ", Placeholder(parameter));
      page += Cat(".TP\n.B\n", Roff(Trim(term)), Roff(parameter.help));
    }
  }
  for (const Command& sub : command.commands) page += Usage(sub, Cat(path, " ", sub.name));
  return page;
}

Status WritePage(const Path& folder, const std::string& name, const Command& command,
                 const std::string& body) {
  return WriteFile(folder / (name + ".1"),
                   Cat(".TH ", name, " 1 \"\" \"blastcell ", Version(), "\"\n.SH NAME\n", name,
                       " \\- ", Roff(command.help), body));
}

Status WritePages(const Command& root, const Path& folder) {
  TRY(MakeFolders(folder));
  std::string index = ".SH SYNOPSIS\n.B blastcell\n[\\-\\-json] COMMAND ...\n.SH COMMANDS\n";
  for (const Command& command : root.commands) {
    const std::string name = "blastcell-" + command.name;
    index += Cat(".TP\n.BR ", name, " (1)\n", Roff(command.help));
    TRY(WritePage(folder, name, command,
                  Cat(".SH USAGE\n", Usage(command, "blastcell " + command.name),
                      ".SH SEE ALSO\n.BR blastcell (1)\n")));
  }
  return WritePage(folder, root.name, root, index + kGeneral);
}

}  // namespace

void AddManualCommand(Command& root) {
  Command& command = root.Add("manual", "Write the man pages");
  auto& folder = command.Keep<std::string>();
  command.Option("DIR", folder, "Where to").Required();
  command.Run([&root, &folder](Session&) -> Expected<int> {
    TRY(WritePages(root, folder));
    return kExitOk;
  });
}

}  // namespace blastcell::cli
