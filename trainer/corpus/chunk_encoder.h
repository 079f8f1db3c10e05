#pragma once

#include <string>
#include <vector>

#include "lib/records/record_parser.h"
#include "lib/space/space.h"
#include "lib/text/tokenizer.h"

namespace firth {

struct EncodedChunk {
  std::vector<WordId> ids;                // With kEndOfDocument, which may come first.
  std::vector<std::string> document_ids;  // One for each kEndOfDocument, if they are wanted.
};

// Turns chunks of records into ids of its own, so that threads share nothing while they tokenise.
class ChunkEncoder {
 public:
  // With a `base`, text is split and its phrases are joined as that space's were.
  ChunkEncoder(const RecordSource& source, const v1::TrainingOptions& options, const Space* base);

  // Appends to `encoded`.
  Status Encode(const Chunk& chunk, EncodedChunk& encoded);

  const Tally& tally() const { return parser_.tally; }

  // Every token that it has met, in the order it met them.
  Vocabulary counted;
  uint64_t overlong_tokens = 0;

 private:
  void AddText(std::string_view text, EncodedChunk& encoded);

  const Space* base_;
  const bool name_documents_;
  RecordParser parser_;
  Tokenizer tokenizer_;
};

// That of `base`, or for a new space the latest.
uint32_t TokenizerVersionFor(const Space* base);

}  // namespace firth
