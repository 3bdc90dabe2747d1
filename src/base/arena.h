// Everything that one planning run allocates lives in one arena, and dies with it.
//
// No planner object owns anything else, so no destructor has to run. That is what makes it safe for a server
// error to `longjmp` across our frames: nothing leaks, because the server frees the arena's blocks itself.
#pragma once

#include <cstddef>
#include <memory>
#include <new>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace optimizer {

class Arena {
 public:
  // The host's allocator. Returns a block that outlives the arena, or null when memory has run out.
  using BlockSource = void* (*)(void* owner, std::size_t bytes);

  // If `pools` is false, each allocation gets a block of its own, so that a sanitizer can catch overruns and a test can
  // make any one allocation fail.
  Arena(BlockSource source, void* owner, bool pools = true)
      : source_(source), owner_(owner), block_bytes_(pools ? 32768 : 0) {}

  void* allocate(std::size_t bytes) {
    bytes = (bytes + alignment - 1) & ~(alignment - 1);
    if (bytes > left_) return allocate_in_new_block(bytes);
    left_ -= bytes;
    return std::exchange(next_, next_ + bytes);
  }

  // The memory that counts against the memory limit: the arena's blocks, plus what the host reports that it has
  // allocated elsewhere for this run.
  std::size_t bytes_held() const { return bytes_held_ + host_bytes_; }
  void set_host_bytes(std::size_t bytes) { host_bytes_ = bytes; }

  // The arena that `make` and all containers allocate from, like the server's CurrentMemoryContext. Whoever starts a
  // run sets it, and restores it on every way out.
  static inline Arena* current = nullptr;
  static constexpr std::size_t alignment = 8;

 private:
  void* allocate_in_new_block(std::size_t bytes);

  BlockSource source_;
  void* owner_;
  char* next_ = nullptr;
  std::size_t left_ = 0;
  std::size_t bytes_held_ = 0;
  std::size_t host_bytes_ = 0;
  std::size_t block_bytes_;
};

template <class T>
// A standard allocator over the current arena. It never frees.
struct ArenaAllocator {
  using value_type = T;
  ArenaAllocator() = default;
  template <class U>
  ArenaAllocator(const ArenaAllocator<U>&) {}  // NOLINT(google-explicit-constructor): containers rebind allocators.
  // NOLINTNEXTLINE(bugprone-sizeof-expression): T may well be a pointer.
  T* allocate(std::size_t count) { return static_cast<T*>(Arena::current->allocate(count * sizeof(T))); }
  void deallocate(T*, std::size_t) {}
  bool operator==(const ArenaAllocator&) const = default;
};

template <class T>
using Vec = std::vector<T, ArenaAllocator<T>>;
using String = std::basic_string<char, std::char_traits<char>, ArenaAllocator<char>>;

// A read-only view of an array. Unlike std::span, it can be written as `{a, b}` in an argument list.
template <class T>
struct Span : std::span<const T> {
  using std::span<const T>::span;
  Span(std::initializer_list<T> items) : std::span<const T>(items.begin(), items.size()) {}
  friend bool operator==(Span a, Span b) { return std::equal(a.begin(), a.end(), b.begin(), b.end()); }
};

// Constructs a T in the current arena. Its destructor never runs.
template <class T, class... Args>
T* make(Args&&... args) {
  static_assert(alignof(T) <= Arena::alignment);
  return new (Arena::current->allocate(sizeof(T))) T{std::forward<Args>(args)...};
}

// Copies the items into the arena, and returns a view that is valid for the whole run.
template <class Range>
auto keep(const Range& items) {
  using T = typename Range::value_type;
  T* copy = ArenaAllocator<T>().allocate(items.size());
  std::uninitialized_copy(items.begin(), items.end(), copy);
  return Span<T>(copy, items.size());
}

template <class Range>
auto to_vec(const Range& items) {
  return Vec<typename Range::value_type>(items.begin(), items.end());
}

template <class T, class Range>
void append(Vec<T>& to, const Range& items) {
  to.insert(to.end(), items.begin(), items.end());
}

template <class Range, class T>
bool contains(const Range& items, const T& wanted) {
  for (const auto& item : items) {
    if (item == wanted) return true;
  }
  return false;
}

// The position of `wanted`, or the size of the range if it is absent.
template <class Range, class T>
std::size_t index_of(const Range& items, const T& wanted) {
  std::size_t index = 0;
  while (index < items.size() && !(items[index] == wanted)) ++index;
  return index;
}

// The element at `index` of a vector that is indexed by dense ids. The vector grows on demand.
template <class T>
T& slot(Vec<T>& table, std::size_t index) {
  if (index >= table.size()) table.resize(2 * index + 16);
  return table[index];
}

}  // namespace optimizer
