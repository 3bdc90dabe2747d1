#include "base/arena.h"

#include <algorithm>

namespace optimizer {

void* Arena::allocate_in_new_block(std::size_t bytes) {
  constexpr std::size_t largest_block = std::size_t{1} << 20;
  // A large request gets a block of its own, so that the rest of the current block is not wasted.
  const bool alone = bytes > block_bytes_ / 4;
  char* block = static_cast<char*>(source_(owner_, alone ? bytes : block_bytes_));
  if (block == nullptr) throw std::bad_alloc();
  bytes_held_ += alone ? bytes : block_bytes_;
  if (!alone) {
    next_ = block + bytes;
    left_ = block_bytes_ - bytes;
    block_bytes_ = std::min(2 * block_bytes_, largest_block);
  }
  return block;
}

}  // namespace optimizer
