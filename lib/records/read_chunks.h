// ReadRecords in two halves, for a caller that parses on several threads: ReadChunks cuts, and each
// thread's RecordParser parses. Their tallies are merged and concluded at the end.
#pragma once

#include "lib/records/chunk.h"
#include "lib/records/tally.h"

namespace firth {

// Hands over the chunks in order. With `in_pieces`, long plain text comes as records that continue.
Status ReadChunks(const RecordSource& source, bool in_pieces, Tally& tally, ChunkVisitor consume);

}  // namespace firth
