#pragma once
#include <atomic>
#include <map>
#include <mutex>

#include "engine/network/helper/server.h"
#include "engine/network/script.h"

namespace blastcell::network::helper {

inline constexpr size_t kMaxNames = 20'000;

// What happens to a connection.
struct Plan {
  enum class Action { kFake, kRefuse, kAllowed, kPeer };
  Action action = Action::kFake;
  std::string host;  // To ask the server for.
  const char* reason = "";
  const PortRule* rule = nullptr;
};

// One guest's internet: its settings, and the names that it has handed out. Thread-safe.
class World {
 public:
  World(Server& server, const Order& start, Script script);

  [[nodiscard]] Server& server() const { return server_; }
  [[nodiscard]] const Script& script() const { return script_; }
  [[nodiscard]] bool fake() const { return fake_; }
  [[nodiscard]] bool inspect_allowed() const { return inspect_allowed_; }
  [[nodiscard]] bool RefusesAnything() const;
  [[nodiscard]] int64_t WallMicros() const;  // On the guest's clock.
  [[nodiscard]] std::string Date(const char* strftime_format) const;

  void SetRoutes(std::vector<Route> routes);
  bool HasRouteTo(const std::string& name);
  // The same name gets the same address in every sandbox, unless two names collide.
  Address AddressOf(const std::string& name, bool v6);
  void Remember(const std::string& name, const Address& scripted);
  std::string NameOf(const Address& address);
  Plan Decide(std::string_view protocol, const Endpoint& target);

  std::atomic<int64_t> clock_offset_ms;
  std::atomic<bool> marks = false;   // Whether what is made up is marked.
  std::atomic<uint64_t> offers = 0;  // How often the server has asked for commands to be offered.

 private:
  uint32_t IndexOf(const std::string& name);
  bool Learn(const Address& address, const std::string& name);

  Server& server_;
  const Script script_;
  const bool fake_;
  const bool inspect_allowed_;
  std::recursive_mutex mutex_;
  std::vector<Route> routes_;
  std::map<Address, std::string> names_;  // Made-up addresses are kept as IPv4.
};

// One TCP connection, or the datagrams between two ports.
struct Flow {
  Flow(World& world, const Endpoint& guest, const Endpoint& target)
      : world(world), guest(guest), target(target), name(world.NameOf(target.address)) {}

  // Lists it in the report. The server decides the outcome of a connection that leaves.
  void Record(model::Transport protocol, const Plan& plan, const char* service = nullptr);
  // A new entry that belongs to it.
  Receipt Note(Kind kind, std::vector<Field> fields) const;
  void NoteCredential(const char* service, std::string user, std::string password) const;
  void NoteMessage(const char* service, std::string topic, std::string text) const;
  [[nodiscard]] std::string Host() const { return name.empty() ? target.address.ToString() : name; }

  World& world;
  const Endpoint guest;
  const Endpoint target;
  const std::string name;
  Receipt receipt;
};

}  // namespace blastcell::network::helper
