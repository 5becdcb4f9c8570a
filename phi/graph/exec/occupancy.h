#pragma once

#include <cstdint>
#include <map>
#include <vector>

namespace phi::inline v1::graph {

// Which bytes of an arena are taken at which steps. It is a segment tree over the steps, so that
// placing a buffer does not look at each of the others.
class Occupancy {
 public:
  explicit Occupancy(int steps);

  // Takes `bytes` from step `first` to step `last`, in the lowest gap that is free for all of them
  // and is quickly found. Returns the offset.
  int64_t Take(int first, int last, int64_t bytes);

 private:
  using Ranges = std::map<int64_t, int64_t>;  // From begin to end; none touches another.

  struct Segment {
    Ranges throughout;  // Taken at each of its steps, and not at each of its parent's.
    Ranges sometime;    // Taken at any of its steps, other than throughout an ancestor.
  };

  size_t leaves_;
  std::vector<Segment> segments_;  // The children of i are 2i and 2i + 1.
};

}  // namespace phi::inline v1::graph
