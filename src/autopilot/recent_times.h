// The last few times of something that is repeated.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

namespace optimizer::autopilot {

class RecentTimes {
 public:
  void add(double ms) { times_[added_++ % times_.size()] = static_cast<float>(ms); }
  std::size_t count() const { return std::min<std::size_t>(added_, times_.size()); }

  // Both are zero if there are no times. Of two in the middle, the median is the lower, as noise only adds time.
  double fastest() const { return count() == 0 ? 0 : *std::min_element(times_.begin(), times_.begin() + count()); }
  double median() const { return sorted()[(std::max<std::size_t>(count(), 1) - 1) / 2]; }

 private:
  std::array<float, 5> sorted() const {
    auto times = times_;
    std::partial_sort(times.begin(), times.begin() + count(), times.begin() + count());
    return times;
  }

  std::array<float, 5> times_{};
  std::uint64_t added_ = 0;
};

}  // namespace optimizer::autopilot
