#pragma once

#include <memory>
#include <string>

#include "lib/space/part.h"

namespace firth {

// An array of `size` items where it lies, verified once and for all, since a walk reads anywhere.
template <typename T>
StatusOr<Array<T>> ReadWhole(const Part& part, const std::string& name, size_t size) {
  FIRTH_ASSIGN_OR_RETURN(const Array<T> items, part.Get<T>(name));
  if (items.size() != size) return absl::DataLossError("the stored graph is of other vectors");
  return Array<T>(items.span(), std::make_shared<Array<T>>(items));
}

}  // namespace firth
