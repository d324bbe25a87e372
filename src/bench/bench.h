#pragma once
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "bench/plain_vm.h"
#include "bench/report.h"
#include "server/client/client.h"
#include "server/client/messages/sandboxes.h"

// A benchmark is added by adding a file: suites/fork.cc defines `Status ForkSuite(Bench&)`.
namespace blastcell::bench {

// Gives a guest memory of its own, as work would.
inline constexpr char kMakeDirty[] = "head -c 20M /dev/urandom >/dev/shm/dirty";

// Deletes its sandbox when it goes out of scope.
class Box {
 public:
  Box(client::Client& api, const std::string& id) : api_(&api), path_("/v1/sandboxes/" + id) {}
  Box(Box&& other) noexcept
      : api_(std::exchange(other.api_, nullptr)), path_(std::move(other.path_)) {}
  ~Box();
  [[nodiscard]] const std::string& path() const { return path_; }
  // Runs a shell script that must succeed, and returns its output.
  [[nodiscard]] Expected<std::string> Run(const std::string& script) const;
  [[nodiscard]] Expected<std::string> Snapshot() const;  // Its id. It lasts for an hour.

 private:
  client::Client* api_;
  std::string path_;
};

// Runs this very program, and returns its standard output.
Expected<std::string> RunCli(std::vector<std::string> words);

// One run of one suite, against the private server of this host, with `base` baked.
class Bench {
 public:
  // `rounds` of 0 leaves the number to the suite.
  static Expected<Report> RunSuite(const std::string& name, client::Client& api, int rounds,
                                   const Progress& progress);
  static std::vector<std::string> Suites();

  client::Client& api;
  const Progress& progress;
  [[nodiscard]] int Rounds(int usual) const { return rounds_ == 0 ? usual : rounds_; }
  [[nodiscard]] const Path& scratch() const { return scratch_.path(); }
  [[nodiscard]] const PlainGuest& guest() const { return guest_; }

  // `request` goes to POST /v1/sandboxes; `reply` gets the answer.
  Expected<Box> Create(api::SandboxRequest request = {}, api::Sandbox* reply = nullptr);
  // RunCli with --json, for a command that prints one document.
  template <typename Document>
  Expected<Document> CliJson(std::vector<std::string> words) {
    words.insert(words.begin(), "--json");
    return client::ReadReply<Document>(TRY(RunCli(std::move(words))));
  }
  // Waits until the server has nothing left to prepare or clean up, so that neither side's
  // measurement pays for the other's.
  Status Settle();
  // Milliseconds for `count` boots of plain QEMU to the agent's answer, `parallel` at a time.
  Expected<double> ColdBoots(int count, int parallel = 1);

  // Records the ratio of the medians, the figures behind it, and its target.
  void Compare(const std::string& name, const Samples& ours, const Samples& baseline,
               const std::string& unit, double at_most);
  void AddDetail(const std::string& name, Detail detail);  // Anything else worth reporting.

 private:
  Bench(client::Client& client, const Progress& say, int rounds, TempFolder scratch)
      : api(client), progress(say), rounds_(rounds), scratch_(std::move(scratch)) {}
  Status Prepare();

  int rounds_;
  TempFolder scratch_;
  PlainGuest guest_;
  Report report_;
};

// The milliseconds that `work` takes.
Expected<double> Time(const std::function<Status()>& work);
// The proportional set size of a process and all of its descendants, in MiB.
double FamilyMemory(pid_t pid);

}  // namespace blastcell::bench
