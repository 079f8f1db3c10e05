// Every call of the service, free of any transport. service.proto says what each one means.
#pragma once

#include <optional>

#include "server/query/call.h"
#include "server/query/cost.h"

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
  X(SearchDocuments)           \
  X(BatchSearchDocuments)      \
  X(ListDocuments)

namespace firth {

// Each call has two functions, side by side. Estimate checks the request's limits and adds up its
// cost; it may run on the network's thread, so it takes time only in proportion to the request.
// Respond is plain blocking code, which finds its version open and named in the response.
#define FIRTH_DECLARE_HANDLER(Name)                              \
  Status Estimate(Cost& cost, const v1::Name##Request& request); \
  Status Respond(Call& call, const v1::Name##Request& request, v1::Name##Response& response);
FIRTH_FOR_EACH_CALL(FIRTH_DECLARE_HANDLER)
#undef FIRTH_DECLARE_HANDLER

// One call's functions, for messages whose types are known only at run time.
struct Handler {
  using Message = google::protobuf::Message;

  // Null for a method that has none.
  static const Handler* Of(const google::protobuf::MethodDescriptor& method);

  const Message* request_prototype;
  const Message* response_prototype;
  // Nothing for a call that opens no version.
  StatusOr<std::optional<SpaceRef>> (*version)(const Message& request);
  Status (*estimate)(Cost& cost, const Message& request);
  Status (*respond)(Call& call, const Message& request, Message& response);
};

}  // namespace firth
