#pragma once

#include <memory>
#include <string>
#include <vector>

#include "lib/space/space.h"
#include "lib/text/tokenizer.h"
#include "trainer/corpus/text_chunks.h"

namespace firth {

struct EncodedChunk {
  std::vector<WordId> ids;                // With kEndOfDocument, which may come first.
  std::vector<std::string> document_ids;  // One for each kEndOfDocument, if they are wanted.
};

// Turns chunks of text into ids of its own, so that threads share nothing while they tokenise.
class ChunkEncoder {
 public:
  ChunkEncoder(const CorpusSource& source, v1::Tokenizer tokenizer, bool name_documents);
  ~ChunkEncoder();

  // Appends to `encoded`.
  Status Encode(const TextChunk& chunk, EncodedChunk& encoded);

  // Every token that it has met, in the order it met them.
  Vocabulary counted;
  uint64_t overlong_tokens = 0;

 private:
  struct Json;

  void AddText(std::string_view text, EncodedChunk& encoded);
  // Adds the text fields, and sets `id` if the line has one.
  Status AddJsonLine(std::string_view line, EncodedChunk& encoded, std::string& id);

  const CorpusSource& source_;
  const bool name_documents_;
  Tokenizer tokenizer_;
  std::unique_ptr<Json> json_;
};

}  // namespace firth
