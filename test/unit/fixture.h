// One planning run on the fake server, for a test to build trees in.
#pragma once

#include <gtest/gtest.h>

#include <memory>
#include <string>
#include <vector>

#include "cascades/scheduler.h"
#include "fake_server.h"
#include "stats/estimator.h"

namespace optimizer {

// The current arena for as long as it lives.
class ScopedArena {
 public:
  ScopedArena() : arena_(new_block, this), previous_(std::exchange(Arena::current, &arena_)) {}
  ScopedArena(const ScopedArena&) = delete;
  ~ScopedArena() { Arena::current = previous_; }

 private:
  static void* new_block(void* owner, std::size_t bytes) {
    return static_cast<ScopedArena*>(owner)->blocks_.emplace_back(std::make_unique<char[]>(bytes)).get();
  }

  std::vector<std::unique_ptr<char[]>> blocks_;
  Arena arena_;
  Arena* previous_;
};

// Stands still until a test moves it.
struct FakeClock final : cascades::Clock {
  double elapsed_ms() override { return now_ms; }
  double now_ms = 0;
};

class Fixture : public testing::Test {
 public:
  // Its columns are nullable, have no index, and hold as many values as it has rows.
  FakeTable& table(const char* name, double rows = 1000, int columns = 3);
  static void add_index(FakeTable& table, int attribute);
  static void add_primary_key(FakeTable& table, int attribute);

  // Each scan has columns of its own.
  Rel scan(const FakeTable& table);
  static ColumnId column(Rel scan, int attribute) { return scan->as<Scan>().attributes[attribute].column; }

  ScalarRef equals(ColumnId id, int value) { return build.compare(Comparison::equal, id, build.bigint(value)); }
  ScalarRef less(ColumnId a, ColumnId b) { return build.compare(Comparison::less, a, build.column(b)); }

  ScopedArena arena;
  FakeServer server;
  FakeClock clock;
  Settings settings;
  Builder build{server};
  Estimator estimator{build, server, settings};
};

}  // namespace optimizer
