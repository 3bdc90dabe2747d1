// Hash tables in the arena. Never iterate one: its order follows addresses, and plans must repeat.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/unordered/unordered_flat_set.hpp>

#include "base/arena.h"

namespace optimizer {

template <class Key, class Value, class Hash = boost::hash<Key>>
using HashMap =
    boost::unordered_flat_map<Key, Value, Hash, std::equal_to<Key>, ArenaAllocator<std::pair<const Key, Value>>>;

// Keeps one copy of each distinct value, so that equality is a pointer compare. T has a `hash` and an operator==.
template <class T>
class Interner {
 public:
  // Returns the stored value that equals `value`. If there is none, stores it and calls `complete` to fill in its
  // derived fields.
  template <class Complete>
  const T* intern(T&& value, Complete complete) {
    if (const auto found = values_.find(&value); found != values_.end()) return *found;
    T* kept = make<T>(std::move(value));
    complete(*kept);
    values_.insert(kept);
    return kept;
  }
  std::size_t size() const { return values_.size(); }

 private:
  struct Hash {
    std::size_t operator()(const T* value) const { return value->hash; }
  };
  struct Equal {
    bool operator()(const T* a, const T* b) const { return a->hash == b->hash && *a == *b; }
  };
  boost::unordered_flat_set<const T*, Hash, Equal, ArenaAllocator<const T*>> values_;
};

}  // namespace optimizer
