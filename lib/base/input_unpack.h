// Compressed streams and archives, which their first bytes identify.
#pragma once

#include <string_view>

#include "lib/base/input.h"

namespace firth {

// Enough of a file's start for the tests below.
constexpr size_t kPackedSignatureBytes = 512;

bool IsCompressed(std::string_view start);
// After `visit` it reads to the end, where the checksum is.
Status ReadDecompressed(Input& packed, InputVisitor visit);

bool IsArchive(std::string_view start, std::string_view name);
// Visits each regular file, which is named ARCHIVE/MEMBER.
Status ForEachMember(Input& packed, InputVisitor visit);

}  // namespace firth
