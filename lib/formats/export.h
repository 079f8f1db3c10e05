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
  kMatrixMarket
};

// Writes the stored values so that they read back bit for bit. A word that the format cannot hold
// is an error, and on any error `path` stays as it was. docs/formats.md describes the formats.
// NumPy and the projector have no place for words, so those go in WordsFileFor(path).
Status ExportVectors(const Space& space, const fs::path& path, ExportFormat format);

// "vectors.words.txt" for "vectors.npy".
fs::path WordsFileFor(fs::path path);

}  // namespace firth
