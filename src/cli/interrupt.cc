#include "cli/interrupt.h"

#include <semaphore.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <mutex>
#include <thread>
#include <vector>

namespace blastcell::cli {
namespace {

constexpr unsigned kCleanupSeconds = 10;

sem_t interrupted;
std::atomic<int> caught = 0;

struct Cleanups {
  std::mutex mutex;
  std::vector<const std::function<void()>*> stack;
};

Cleanups& TheCleanups() {
  static auto* cleanups = new Cleanups;  // Never destroyed: its thread outlives main.
  return *cleanups;
}

void Die(int) {
  std::signal(caught, SIG_DFL);
  kill(getpid(), caught);
}

void Catch(int signal) {
  if (caught.exchange(signal) != 0) return Die(signal);  // The second one is not kept waiting.
  std::signal(SIGALRM, Die);
  alarm(kCleanupSeconds);
  sem_post(&interrupted);
}

void CleanUpAndDie() {
  while (sem_wait(&interrupted) != 0) {
  }
  Cleanups& cleanups = TheCleanups();
  cleanups.mutex.lock();  // For good, so that what they use stays alive.
  for (auto at = cleanups.stack.rbegin(); at != cleanups.stack.rend(); ++at) (**at)();
  Die(0);
}

void Install() {
  sem_init(&interrupted, 0, 0);
  std::thread(CleanUpAndDie).detach();
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    if (std::signal(signal, Catch) == SIG_IGN) std::signal(signal, SIG_IGN);  // As under nohup.
  }
}

}  // namespace

OnInterrupt::OnInterrupt(std::function<void()> cleanup) : cleanup_(std::move(cleanup)) {
  static std::once_flag once;
  std::call_once(once, Install);
  const std::lock_guard lock(TheCleanups().mutex);
  TheCleanups().stack.push_back(&cleanup_);
}

OnInterrupt::~OnInterrupt() {
  while (caught != 0) pause();
  const std::lock_guard lock(TheCleanups().mutex);
  std::erase(TheCleanups().stack, &cleanup_);
}

}  // namespace blastcell::cli
