// Every call of the service, free of gRPC. service.proto says what each one means.
#pragma once

#include "server/query/call.h"

// Applies X to the name of each call.
#define FIRTH_FOR_EACH_CALL(X) \
  X(ListSpaces)                \
  X(DescribeSpace)             \
  X(ListWords)                 \
  X(GetVectors)                \
  X(Similarity)                \
  X(Neighbors)                 \
  X(Analogy)                   \
  X(BatchSimilarity)           \
  X(BatchNeighbors)            \
  X(BatchAnalogy)              \
  X(Rank)                      \
  X(OddOneOut)                 \
  X(SetSimilarity)             \
  X(SimilarityMatrix)          \
  X(Cluster)                   \
  X(Project)                   \
  X(Embed)                     \
  X(TextSimilarity)            \
  X(RankTexts)                 \
  X(ExpandQuery)               \
  X(Synonyms)                  \
  X(SearchDocuments)

namespace firth {

#define FIRTH_DECLARE_ANSWER(Name) \
  Status Respond(Call& call, const v1::Name##Request& request, v1::Name##Response& response);
FIRTH_FOR_EACH_CALL(FIRTH_DECLARE_ANSWER)
#undef FIRTH_DECLARE_ANSWER

}  // namespace firth
