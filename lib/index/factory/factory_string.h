// FAISS's factory strings, such as "IVF4096,PQ32".
#pragma once

#include <memory>
#include <string>

#include <faiss/Index.h>

#include "firth/v1/space.pb.h"
#include "lib/base/status.h"

namespace firth {

// An untrained index that ranks vectors by `metric`; under cosine, they must have length 1. It
// lacks any refinement or id map that the string names, since rows are rescored exactly and ids are
// places. Vectors are padded with zeros if a product quantizer does not divide their dimension.
StatusOr<std::unique_ptr<faiss::Index>> MakeFaissIndex(const std::string& description,
                                                       size_t dimension, v1::Metric metric);

// What can be told of a string without knowing the vectors.
Status CheckFactorySyntax(const std::string& description);

// FAISS throws if an index gets too few vectors, but an NSG divides by zero.
Status CheckEnoughVectors(const faiss::Index& index, size_t count);

// The index that is left once transforms of the vectors are taken off.
faiss::Index& InnerIndex(faiss::Index& index);

}  // namespace firth
