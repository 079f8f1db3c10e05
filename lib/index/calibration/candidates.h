#pragma once

#include <cstddef>

#include "lib/index/scoring/selection.h"
#include "lib/space/part.h"

namespace firth {

// The part of an approximate index that finds the rows worth scoring. Searches may run at once.
class Candidates {
 public:
  // Calibration tries efforts from `least` on, each `growth` times the last, while they are below
  // `most` and the mean search meets no more than `most_rows_met`.
  struct Efforts {
    double least;
    double growth;
    double most;
    size_t most_rows_met;
  };

  virtual ~Candidates() = default;

  // Has `selection` score the likeliest rows, and returns about how many were met on the way.
  virtual size_t Offer(Selection& selection, double effort) const = 0;
  virtual Efforts efforts() const = 0;
  // Not while a search runs.
  virtual void Save(Part& part) = 0;
};

}  // namespace firth
