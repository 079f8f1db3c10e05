#include "trainer/corpus/corpus.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <deque>
#include <map>
#include <mutex>
#include <numeric>

#include <absl/cleanup/cleanup.h>

#include "lib/base/channel.h"
#include "lib/base/parallel.h"
#include "lib/records/read_chunks.h"
#include "lib/text/utf8.h"
#include "trainer/corpus/chunk_encoder.h"

namespace firth {
namespace {

// Each keeps its own lexicon, and this many outrun any decompressor.
constexpr size_t kMaxEncoders = 8;

// The first pass: the corpus in the ids of whichever encoder took each chunk.
struct Draft {
  struct Piece {
    size_t encoder;
    uint64_t first;
    size_t size;
    std::vector<std::string> document_ids;
  };

  std::deque<ChunkEncoder> encoders;
  TokenStream stream;
  std::map<uint64_t, Piece> pieces;  // By their place in the corpus.
};

Status Tokenize(const RecordSource& source, const TrainingContext& training, Tally& tally,
                Draft& draft) {
  Reporter& reporter = training.reporter;
  // Small files travel together, so that a million of them are not a million hand-overs.
  using Batch = std::pair<uint64_t, std::vector<Chunk>>;
  Channel<Batch> batches(2 * draft.encoders.size());
  const auto read = [&] {
    Batch batch;
    size_t bytes = 0;
    const auto send = [&] {
      bytes = 0;
      // Ranks take the batches in turn.
      const bool ours = training.ranks == nullptr ||
                        batch.first % training.ranks->size() == training.ranks->rank();
      Batch full = std::exchange(batch, {batch.first + 1, {}});
      return !ours || batches.Push(std::move(full)) ? OkStatus() : absl::CancelledError();
    };
    Status status = ReadChunks(source, true, tally, [&](Chunk chunk) {
      bytes += chunk.text.size() + sizeof chunk;
      batch.second.push_back(std::move(chunk));
      return bytes < kChunkBytes / 2 ? OkStatus() : send();
    });
    if (status.ok()) status = send();
    return absl::IsCancelled(status) ? OkStatus() : status;  // An encoder has the real error.
  };
  std::mutex mutex;
  const auto encode = [&](size_t encoder) {
    EncodedChunk encoded;
    while (const std::optional<Batch> batch = batches.Pop()) {
      encoded.ids.clear();
      for (const Chunk& chunk : batch->second) {
        FIRTH_RETURN_IF_ERROR(draft.encoders[encoder].Encode(chunk, encoded));
      }
      const std::lock_guard lock(mutex);
      draft.pieces[batch->first] = {encoder, draft.stream.size(), encoded.ids.size(),
                                    std::exchange(encoded.document_ids, {})};
      FIRTH_RETURN_IF_ERROR(draft.stream.Append(encoded.ids));
      reporter.Advance(encoded.ids.size());
    }
    return OkStatus();
  };
  reporter.Begin("reading", 0, "tokens");
  return RunOnThreads(draft.encoders.size() + 1, [&](size_t thread) {
    const absl::Cleanup close = [&] { batches.Close(); };
    return thread == 0 ? read() : encode(thread - 1);
  });
}

Vocabulary MergeCounts(const Draft& draft) {
  Vocabulary all = draft.encoders[0].counted;
  for (size_t i = 1; i < draft.encoders.size(); ++i) {
    const Vocabulary& part = draft.encoders[i].counted;
    for (WordId id = 0; id < part.size(); ++id) all.Add(part.words[id], part.counts[id]);
  }
  return all;
}

Vocabulary MergeRanks(const Vocabulary& own, Ranks& ranks) {
  // Each word is its count and its length, then its bytes.
  std::string packed;
  for (WordId id = 0; id < own.size(); ++id) {
    const std::array<uint64_t, 2> header = {own.counts[id], own.words[id].size()};
    packed.append(BytesOf(std::span<const uint64_t>(header))).append(own.words[id]);
  }
  const std::vector<double> sizes = ranks.Gather(packed.size());
  Vocabulary all;
  for (size_t from = 0; from < ranks.size(); ++from) {
    std::string bytes = from == ranks.rank() ? packed : std::string(sizes[from], 0);
    ranks.Broadcast(from, bytes);
    std::array<uint64_t, 2> header{};
    for (size_t at = 0; at < bytes.size(); at += sizeof header + header[1]) {
      std::memcpy(header.data(), &bytes[at], sizeof header);
      all.Add(std::string_view(bytes).substr(at + sizeof header, header[1]), header[0]);
    }
  }
  return all;
}

// The second pass: the draft in order, in the vocabulary's ids.
Status Renumber(const Draft& draft, bool keep_gaps, Corpus& corpus) {
  std::vector<std::vector<WordId>> final_ids;
  for (const ChunkEncoder& encoder : draft.encoders) {
    std::vector<WordId>& ids = final_ids.emplace_back(encoder.counted.size());
    for (WordId id = 0; id < ids.size(); ++id) {
      ids[id] = corpus.vocabulary.words.Find(encoder.counted.words[id]).value_or(kGap);
    }
  }
  bool in_document = false;
  std::vector<WordId> ids;
  for (const auto& [order, piece] : draft.pieces) {
    ids.resize(piece.size);
    FIRTH_RETURN_IF_ERROR(draft.stream.Read(piece.first, ids));
    size_t kept = 0;
    size_t ends = 0;
    for (const WordId id : ids) {
      if (id != kEndOfDocument) {
        in_document = true;
        ids[kept] = final_ids[piece.encoder][id];
        kept += keep_gaps || ids[kept] != kGap;
        continue;
      }
      ++ends;
      if (!std::exchange(in_document, false)) continue;
      ids[kept++] = kEndOfDocument;
      ++corpus.documents;
      if (!piece.document_ids.empty() &&
          !corpus.document_ids.Add(piece.document_ids[ends - 1]).second) {
        return Invalid("two documents have the id {}", Quoted(piece.document_ids[ends - 1]));
      }
    }
    FIRTH_RETURN_IF_ERROR(corpus.stream.Append(std::span(ids).first(kept)));
  }
  return OkStatus();
}

}  // namespace

Vocabulary SelectWords(const Vocabulary& counted, const v1::TrainingOptions& options) {
  std::vector<WordId> order;
  for (WordId id = 0; id < counted.size(); ++id) {
    if (counted.counts[id] >= options.min_count()) order.push_back(id);
  }
  std::ranges::sort(order, [&](WordId a, WordId b) {
    if (counted.counts[a] != counted.counts[b]) return counted.counts[a] > counted.counts[b];
    return counted.words[a] < counted.words[b];
  });
  if (options.max_words() > 0 && order.size() > options.max_words())
    order.resize(options.max_words());
  Vocabulary selected;
  for (const WordId id : order) selected.Add(counted.words[id], counted.counts[id]);
  return selected;
}

StatusOr<Corpus> ReadCorpus(const RecordSource& source, const v1::TrainingOptions& options,
                            const TrainingContext& training, const ChooseVocabulary& choose,
                            const Space* base) {
  Draft draft;
  FIRTH_ASSIGN_OR_RETURN(draft.stream, TokenStream::Create(training.scratch));
  for (size_t i = 0; i < std::min(training.threads, kMaxEncoders); ++i) {
    draft.encoders.emplace_back(source, options, base);
  }
  Tally tally(source);
  FIRTH_RETURN_IF_ERROR(Tokenize(source, training, tally, draft));
  uint64_t overlong = 0;
  for (const ChunkEncoder& encoder : draft.encoders) {
    overlong += encoder.overlong_tokens;
    tally.Merge(encoder.tally());
  }
  FIRTH_RETURN_IF_ERROR(tally.Conclude(training.reporter, training.ranks == nullptr));
  if (overlong > 0) {
    training.reporter.Note(
        fmt::format("tokens of over {} bytes, skipped: {}", kMaxWordBytes, overlong));
  }

  Corpus corpus{.tokenizer_version = TokenizerVersionFor(base)};
  Vocabulary counted = MergeCounts(draft);
  if (training.ranks != nullptr) counted = MergeRanks(counted, *training.ranks);
  corpus.tokens = counted.total();
  FIRTH_ASSIGN_OR_RETURN(corpus.vocabulary,
                         choose ? choose(counted) : SelectWords(counted, options));
  if (corpus.vocabulary.size() < 2) {
    return Invalid(
        "the corpus has {} tokens, and {} word reaches the minimum count of {}: give more text, or "
        "lower --min-count",
        corpus.tokens, corpus.vocabulary.size() == 0 ? "no" : "only one", options.min_count());
  }
  FIRTH_ASSIGN_OR_RETURN(corpus.stream, TokenStream::Create(training.scratch));
  FIRTH_RETURN_IF_ERROR(Renumber(draft, options.phrases() > 0 && base == nullptr, corpus));
  if (training.ranks != nullptr) {
    const std::vector<double> documents = training.ranks->Gather(corpus.documents);
    corpus.documents = std::reduce(documents.begin(), documents.end());
  }
  training.reporter.Note(fmt::format("read {} tokens in {} documents; the vocabulary has {} words",
                                     corpus.tokens, corpus.documents, corpus.vocabulary.size()));
  return corpus;
}

}  // namespace firth
