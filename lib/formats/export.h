#pragma once

#include <cstdint>

#include "lib/base/file.h"
#include "lib/space/space.h"

namespace firth {

enum class ExportFormat : uint8_t {
  kWord2Vec,
  kWord2VecBinary,
  kGlove,
  kNumPy,
  kProjector,
  kMatrixMarket,
  kFaiss
};

// Writes the stored values so that they read back bit for bit. A word that the format cannot hold
// is an error, and on any error `path` stays as it was. docs/formats.md describes the formats.
// NumPy, the projector and FAISS have no place for words, so those go in WordsFileFor(path). FAISS
// has no cosine either, so under that metric it gets rows of length 1 and inner products.
Status ExportVectors(const Space& space, const fs::path& path, ExportFormat format);

// "vectors.words.txt" for "vectors.npy".
fs::path WordsFileFor(fs::path path);

}  // namespace firth
