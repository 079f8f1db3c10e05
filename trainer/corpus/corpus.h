#pragma once

#include <cstdint>

#include "lib/space/space.h"
#include "trainer/corpus/text_chunks.h"
#include "trainer/corpus/token_stream.h"
#include "trainer/corpus/workshop.h"

namespace firth {

struct Corpus {
  Vocabulary vocabulary;
  // Each document's words, then kEndOfDocument. Words outside the vocabulary are left out. It does
  // not depend on the number of threads or on how the text was divided into files.
  TokenStream stream;
  uint64_t tokens = 0;  // Rare ones included.
  uint64_t documents = 0;
  Lexicon document_ids;  // Only for a term-document matrix.
};

// Reads the text once. Uses the options tokenizer, min_count, max_words and matrix.
StatusOr<Corpus> ReadCorpus(const CorpusSource& source, const v1::TrainingOptions& options,
                            const Workshop& workshop);

// The words of `counted` that `options` keep, in the order of a Vocabulary.
Vocabulary SelectWords(const Vocabulary& counted, const v1::TrainingOptions& options);

}  // namespace firth
