#pragma once
#include "codec/describe.h"

// The parts of the API's JSON that the client itself reads or writes. The rest is in
// server/api/types.
namespace blastcell::client {

struct EventType {
  std::string_view name;
  codec::TypeGetter payload = nullptr;
};

// The name of a server-sent event, tied to the type of its data.
template <typename Payload>
struct Event : EventType {
  constexpr explicit Event(std::string_view its_name)
      : EventType{its_name, &codec::TypeOf<Payload>} {}
};

struct Refusal {
  std::string error;
  std::string code;

  static void Annotate(codec::Notes<Refusal>& notes) {
    notes.Name("Error");
    notes(&Refusal::error).About("One sentence for a person.");
    notes(&Refusal::code).About("A word for a program to decide on, such as not_found.");
  }
};
BOOST_DESCRIBE_STRUCT(Refusal, (), (error, code))

struct Line {
  std::string line;

  static void Annotate(codec::Notes<Line>& notes) { notes.Name("Line"); }
};
BOOST_DESCRIBE_STRUCT(Line, (), (line))

// Any slow call may answer with these: progress, and then either its reply or its refusal.
inline constexpr Event<Line> kProgressEvent{"progress"};
inline constexpr Event<codec::Any> kResultEvent{"result"};
inline constexpr Event<Refusal> kErrorEvent{"error"};

struct ServerInfo {
  std::string version;
  int64_t pid = 0;
  bool private_ = false;
  std::string url;
  std::string build;
  std::string settings;

  static void Annotate(codec::Notes<ServerInfo>& notes) { notes.Name("ServerInfo"); }
};
BOOST_DESCRIBE_STRUCT(ServerInfo, (), (version, pid, private_, url, build, settings))

struct StopRequest {
  bool only_if_unused = false;

  static void Annotate(codec::Notes<StopRequest>& notes) {
    notes.Name("StopRequest");
    notes.HasDefaults();
  }
};
BOOST_DESCRIBE_STRUCT(StopRequest, (), (only_if_unused))

struct Upload {
  std::string id;

  static void Annotate(codec::Notes<Upload>& notes) { notes.Name("Upload"); }
};
BOOST_DESCRIBE_STRUCT(Upload, (), (id))

struct JobFile {
  std::string name;
  std::string escaped_name;
  uint64_t size = 0;

  static void Annotate(codec::Notes<JobFile>& notes) {
    notes.Name("JobFile");
    notes(&JobFile::escaped_name).About("The name's exact bytes, with percent escapes.");
  }
};
BOOST_DESCRIBE_STRUCT(JobFile, (), (name, escaped_name, size))

}  // namespace blastcell::client
