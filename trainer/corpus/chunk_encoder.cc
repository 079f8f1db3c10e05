#include "trainer/corpus/chunk_encoder.h"

#include "lib/text/utf8.h"
#include "trainer/corpus/token_stream.h"

namespace firth {

uint32_t TokenizerVersionFor(const Space* base) {
  return base != nullptr ? base->record.tokenizer_version() : kTokenizerVersion;
}

ChunkEncoder::ChunkEncoder(const RecordSource& source, const v1::TrainingOptions& options,
                           const Space* base)
    : base_(base),
      name_documents_(options.matrix() == v1::MATRIX_KIND_TERM_DOCUMENT),
      parser_(source),
      tokenizer_(options.tokenizer(), TokenizerVersionFor(base)) {}

void ChunkEncoder::AddText(std::string_view text, EncodedChunk& encoded) {
  const auto add = [&](std::string_view token) {
    if (token.size() > kMaxWordBytes) {
      ++overlong_tokens;
      return;
    }
    encoded.ids.push_back(counted.Add(token, 1));
  };
  if (base_ == nullptr || base_->phrases.rules.size() == 0) return tokenizer_.Split(text, add);
  std::ranges::for_each(base_->phrases.Join(tokenizer_.Split(text), base_->vocabulary.words), add);
}

Status ChunkEncoder::Encode(const Chunk& chunk, EncodedChunk& encoded) {
  return parser_.Parse(chunk, [&](const Record& record) {
    for (const std::string_view text : record.texts) AddText(text, encoded);
    if (record.continues || (!encoded.ids.empty() && encoded.ids.back() == kEndOfDocument))
      return OkStatus();
    encoded.ids.push_back(kEndOfDocument);
    if (name_documents_) encoded.document_ids.push_back(EscapeInvalidUtf8(record.Id()));
    return OkStatus();
  });
}

}  // namespace firth
