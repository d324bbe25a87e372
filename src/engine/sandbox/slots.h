#pragma once
#include <condition_variable>
#include <deque>
#include <functional>
#include <list>
#include <mutex>
#include <thread>

#include "engine/sandbox/rig.h"

namespace blastcell::sandbox {

// Keeps the slow ends of a sandbox's life off the caller's path: assembles empty rigs ahead of
// need, and takes used ones apart. A rig is never used twice. Thread-safe.
class Slots {
 public:
  using Assembler = std::function<Expected<RigPtr>(const Shape&)>;
  Slots(size_t per_shape, Assembler assemble);
  ~Slots();

  RigPtr Take(const Shape& shape);  // Null if none is ready.
  void Restock(const Shape& shape);
  void Discard(RigPtr rig);
  // Returns once nothing is left to assemble or take apart.
  void Settle();

 private:
  struct Shelf {
    Shape shape;
    std::deque<RigPtr> rigs;
    bool wanted = true;
  };
  Shelf* FindShelf(const Shape& shape);
  Shelf* ShelfToFill();
  void Stock();
  void Dismantle();

  const size_t per_shape_;
  const Assembler assemble_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::list<Shelf> shelves_;  // The most recently used first.
  std::deque<RigPtr> discarded_;
  int at_work_ = 0;
  bool stopping_ = false;
  std::vector<std::thread> workers_;
};

}  // namespace blastcell::sandbox
