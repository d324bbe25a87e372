#pragma once
#include <functional>

#include "server/cluster/nats.h"

namespace blastcell::cluster {

// Calls between processes, through NATS, so that a worker opens no port. A process is known by its
// `run`, an id that is new at every start. A call that nobody answers is kTimeout.
class Switchboard {
 public:
  Switchboard(Nats& nats, const Settings& settings);
  [[nodiscard]] const std::string& run() const { return run_; }

  Expected<Json> Call(const std::string& run, const std::string& name, const Json& request,
                      Millis wait = 5s);
  Expected<Fd> Dial(const std::string& run, const std::string& name, Json request);

  // Before Listen. Each call gets a thread. The socket of a dialled one is joined to the caller's.
  void OnCall(const std::string& name, std::function<Expected<Json>(const Json&)> handler);
  void OnDial(const std::string& name, std::function<Expected<Fd>(const Json&)> handler);
  Status Listen();  // Until the process ends.

 private:
  void Answer(const Message& message);

  Nats& nats_;
  const Settings& settings_;
  const std::string run_;
  std::map<std::string, std::function<Expected<Json>(const Json&)>> handlers_;
};

}  // namespace blastcell::cluster
