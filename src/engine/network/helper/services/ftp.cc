#include "base/text.h"
#include "engine/network/helper/passive_ports.h"
#include "engine/network/helper/services/content.h"
#include "engine/network/helper/services/services.h"

namespace blastcell::network::helper {
namespace {

class FtpSession {
 public:
  explicit FtpSession(Conversation& control) : control_(control), stream_(control.stream) {}

  void Run() {
    stream_.Say("220 (vsFTPd 3.0.3)");
    while (const auto line = stream_.Line()) {
      const Command command(*line);
      if (command.verb == "QUIT") return stream_.Say("221 Goodbye.");
      if (command.verb == "AUTH" && !control_.tls) {
        stream_.Say("234 Proceed with negotiation.");
        if (!control_.StartTls()) return;
        continue;
      }
      if (command.verb != "PASS") control_.NoteMessage("ftp", "", *line);
      stream_.Say(Answer(command.verb, command.argument));
    }
  }

 private:
  std::string Answer(const std::string& verb, const std::string& argument) {
    if (verb == "USER") {
      user_ = argument;
      return "331 Please specify the password.";
    }
    if (verb == "PASS") {
      control_.NoteCredential("ftp", user_, argument);
      return "230 Login successful.";
    }
    if (verb == "CWD") folder_ = PathOf(argument).substr(0, 1024);
    if (verb == "PROT") protect_data_ = Lower(argument) == "p";
    if (verb == "PASV" || verb == "EPSV") return OpenPort(verb == "EPSV");
    if (verb == "STOR" || verb == "APPE" || verb == "RETR" || verb == "LIST" || verb == "NLST") {
      std::string result = Transfer(verb, argument);
      port_.reset();
      return result;
    }
    if (verb == "SIZE")
      return Cat("213 ", ContentForFile(argument, control_.world.marks).bytes.size());
    if (verb == "MDTM") return "213 " + control_.world.Date("%Y%m%d%H%M%S");
    if (verb == "PWD") return Cat("257 \"", folder_, "\" is the current directory");
    if (verb == "MKD") return Cat("257 \"", PathOf(argument), "\" created");
    if (verb == "SYST") return "215 UNIX Type: L8";
    if (verb == "FEAT")
      return "211-Features:\r\n AUTH TLS\r\n EPSV\r\n MDTM\r\n PASV\r\n SIZE\r\n211 End";
    if (verb == "REST" || verb == "RNFR") return "350 Ready.";
    const auto is = [&](std::string_view verbs) {
      return verbs.find(Cat(" ", verb, " ")) != std::string_view::npos;
    };
    if (is(" CWD CDUP DELE RMD RNTO ")) return "250 Done.";
    return is(" TYPE MODE STRU NOOP OPTS PBSZ PROT SITE ") ? "200 OK."
                                                           : "502 Command not implemented.";
  }

  [[nodiscard]] std::string PathOf(const std::string& name) const {
    return name.starts_with('/') ? name : Cat(folder_, folder_.ends_with('/') ? "" : "/", name);
  }

  std::string OpenPort(bool extended) {
    const Address& address = control_.target.address;
    if (!extended && address.v6) return "500 Use EPSV.";
    const uint16_t port = port_.emplace(control_.facilities.passive_ports, address).port();
    if (extended) return Cat("229 Entering Extended Passive Mode (|||", port, "|)");
    return Cat("227 Entering Passive Mode (", Join(Split(address.ToString(), '.'), ","), ",",
               port / 256, ",", port % 256, ").");
  }

  std::string Transfer(const std::string& verb, const std::string& name) {
    if (!port_) return "425 Use PASV first.";
    stream_.Say("150 Opening data connection.");
    Conversation* data = port_->Await();
    if (data == nullptr || (protect_data_ && !data->StartTls()))
      return "425 Failed to establish connection.";
    if (verb == "LIST" || verb == "NLST") {
      data->stream.Say(
          verb == "LIST" ? "-rw-r--r--    1 0        0               3 Jan 01  2020 " : "",
          "readme.txt");
    } else {
      const Receipt transfer = control_.Note(
          Kind::kTransfer,
          {FieldOf<&model::Transfer::service>("ftp"),
           FieldOf<&model::Transfer::direction>(verb == "RETR" ? model::Direction::kDownload
                                                               : model::Direction::kUpload),
           FieldOf<&model::Transfer::path>(PathOf(name))});
      if (verb == "RETR") {
        const std::string bytes = ContentForFile(name, control_.world.marks).bytes;
        transfer.Append(kTransferBody, bytes);
        data->stream.Write(bytes);
      } else {
        data->stream.ReadToEnd(
            [&](std::string_view bytes) { transfer.Append(kTransferBody, bytes); });
      }
    }
    data->stream.transport().EndWriting();
    // Closing before the client has ended TLS on its side would reset the connection.
    if (protect_data_) data->stream.ReadToEnd([](std::string_view) {});
    return "226 Transfer complete.";
  }

  Conversation& control_;
  Stream& stream_;
  std::string user_;
  std::string folder_ = "/";
  bool protect_data_ = control_.tls;
  std::optional<PassivePorts::Reservation> port_;
};

}  // namespace

void ServeFtp(Conversation& conversation) { FtpSession(conversation).Run(); }

}  // namespace blastcell::network::helper
