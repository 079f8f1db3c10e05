#pragma once

#include <cstdint>

#include "lib/base/file.h"
#include "lib/space/space.h"

namespace firth {

enum class ExportFormat : uint8_t { kWord2Vec, kWord2VecBinary, kGlove, kMatrixMarket };

// Writes the stored values so that they read back bit for bit. A word that the format cannot hold
// is an error, and on any error `path` stays as it was. docs/formats.md describes the formats.
Status ExportVectors(const Space& space, const fs::path& path, ExportFormat format);

}  // namespace firth
