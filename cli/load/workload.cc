#include <cmath>

#include "cli/load/load.h"
#include "lib/base/random.h"

namespace firth {
namespace {

class WordSource {
 public:
  WordSource(v1::ListWordsResponse page, const WorkloadOptions& options)
      : words_(std::move(*page.mutable_words())), zipf_(options.zipf), random_(options.seed) {}

  const std::string& Draw() {
    if (!zipf_) return words_[random_.Below(words_.size())].word();
    // The integral of 1 / r is a logarithm, so a uniform exponent gives Zipf's law.
    const int rank = std::pow(words_.size() + 1.0, random_.Centered() + 0.5);
    return words_[std::min(rank, words_.size()) - 1].word();
  }

 private:
  google::protobuf::RepeatedPtrField<v1::WordEntry> words_;
  bool zipf_;
  Random random_;
};

StatusOr<std::string> MakeRequest(const Client& client, const WorkloadOptions& options,
                                  WordSource& source) {
  if (options.call == CallKind::kSimilarity) {
    v1::SimilarityRequest request;
    request.set_space(options.space);
    request.set_a(source.Draw());
    request.set_b(source.Draw());
    return request.SerializeAsString();
  }
  const auto finish = [&](auto& request) {
    request.set_space(options.space);
    request.set_k(options.k);
    request.set_recall(options.recall);
    return request.SerializeAsString();
  };
  if (options.call == CallKind::kAnalogy) {
    v1::AnalogyRequest request;
    for (std::string* word : {request.mutable_a(), request.mutable_b(), request.mutable_c()})
      *word = source.Draw();
    return finish(request);
  }
  v1::NeighborsRequest request;
  if (options.call == CallKind::kVector) {
    FIRTH_ASSIGN_OR_RETURN(const std::vector<float> values,
                           client.Vector(options.space, source.Draw()));
    request.mutable_vector()->mutable_values()->Assign(values.begin(), values.end());
  } else {
    request.set_word(source.Draw());
  }
  return finish(request);
}

}  // namespace

StatusOr<Workload> PrepareWorkload(const Client& client, const WorkloadOptions& options) {
  if (options.call == CallKind::kEmpty) return Workload{kHealthCheck, {grpc::Slice()}};
  FIRTH_ASSIGN_OR_RETURN(v1::ListWordsResponse words, client.Words(options.space));
  WordSource source(std::move(words), options);
  Workload workload{"/firth.v1.EmbeddingService/"};
  workload.method += options.call == CallKind::kSimilarity ? "Similarity"
                     : options.call == CallKind::kAnalogy  ? "Analogy"
                                                           : "Neighbors";
  // A vector's answer is never cached, so a few suffice.
  workload.requests.resize(options.call == CallKind::kVector ? 2000 : 500'000);
  for (grpc::Slice& request : workload.requests) {
    FIRTH_ASSIGN_OR_RETURN(const std::string bytes, MakeRequest(client, options, source));
    request = grpc::Slice(bytes);
  }
  return workload;
}

}  // namespace firth
