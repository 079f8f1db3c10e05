#pragma once

#include <cstdint>
#include <functional>

#include "lib/records/records.h"
#include "lib/space/space.h"
#include "trainer/corpus/token_stream.h"
#include "trainer/corpus/training_context.h"

namespace firth {

struct Corpus {
  Vocabulary vocabulary;
  // Each document's words, then kEndOfDocument. Words outside the vocabulary are left out. It does
  // not depend on the number of threads or on how the text was divided into files. Among ranks, it
  // is this one's share.
  TokenStream stream;
  uint64_t tokens = 0;  // Rare ones included.
  uint64_t documents = 0;
  uint32_t tokenizer_version = 0;
  Lexicon document_ids;  // Only for a term-document matrix.
};

// Makes the vocabulary from the counts of every token.
using ChooseVocabulary = std::function<StatusOr<Vocabulary>(const Vocabulary& counted)>;

// Reads the text once. Uses the options tokenizer, matrix and phrases, and SelectWords unless
// `choose` is given. With a `base`, the text is split and its phrases joined as that space's were.
StatusOr<Corpus> ReadCorpus(const RecordSource& source, const v1::TrainingOptions& options,
                            const TrainingContext& training,
                            const ChooseVocabulary& choose = nullptr, const Space* base = nullptr);

// The words of `counted` that `options` keep, in the order of a Vocabulary.
Vocabulary SelectWords(const Vocabulary& counted, const v1::TrainingOptions& options);

}  // namespace firth
