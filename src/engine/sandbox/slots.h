#pragma once
#include <condition_variable>
#include <deque>
#include <functional>
#include <list>
#include <mutex>
#include <thread>

#include "engine/sandbox/instance.h"

namespace blastcell::sandbox {

// Keeps the slow ends of a sandbox's life off the caller's path: assembles empty instances ahead of
// need, and takes used ones apart. An instance is never used twice. Thread-safe.
class Slots {
 public:
  using Assembler = std::function<Expected<InstancePtr>(const Shape&)>;
  Slots(size_t per_shape, Assembler assemble);
  ~Slots();

  InstancePtr Take(const Shape& shape);  // Null if none is ready.
  void Restock(const Shape& shape);
  void Discard(InstancePtr instance);
  // Returns once nothing is left to assemble or take apart.
  void Settle();

 private:
  struct Shelf {
    Shape shape;
    std::deque<InstancePtr> instances;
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
  std::deque<InstancePtr> discarded_;
  int at_work_ = 0;
  bool stopping_ = false;
  std::vector<std::thread> workers_;
};

}  // namespace blastcell::sandbox
