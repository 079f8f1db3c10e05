// Finds where each format's records begin and end. This part of reading cannot be shared among
// threads.
#pragma once

#include "lib/base/input.h"
#include "lib/records/chunk_writer.h"

namespace firth {

// With `in_pieces`, a long line or file is cut between words, and has no limit.
Status CutLines(Input& input, bool in_pieces, ChunkWriter& chunks);
Status CutWholeFile(Input& input, bool in_pieces, ChunkWriter& chunks);

// A row that ends before `least_cells` is bad.
Status CutTableRows(Input& input, size_t least_cells, ChunkWriter& chunks);

// The items of each array, and each other value, at the top or in the nested field `path`.
Status CutJsonValues(Input& input, const std::string& path, ChunkWriter& chunks);

// Articles, without redirects, talk pages and the like.
Status CutMediaWikiPages(Input& input, ChunkWriter& chunks);
Status CutExtractedArticles(Input& input, ChunkWriter& chunks);

}  // namespace firth
