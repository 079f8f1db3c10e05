#include "lib/index/factory/factory_index.h"

#include <algorithm>
#include <cstring>
#include <span>

#include <faiss/impl/FaissException.h>
#include <faiss/impl/io.h>
#include <faiss/index_io.h>

#include "lib/index/factory/effort_search.h"
#include "lib/index/factory/list_finder.h"
#include "lib/index/factory/training.h"

namespace firth {
namespace {

constexpr const char* kFaissArray = "faiss";

class BytesReader final : public faiss::IOReader {
 public:
  explicit BytesReader(std::span<const uint8_t> bytes) : rest_(bytes) {}

  size_t operator()(void* items, size_t size, size_t count) override {
    if (size * count == 0) return count;
    count = std::min(count, rest_.size() / size);
    std::memcpy(items, rest_.data(), size * count);
    rest_ = rest_.subspan(size * count);
    return count;
  }

 private:
  std::span<const uint8_t> rest_;
};

class FaissCandidates final : public Candidates {
 public:
  explicit FaissCandidates(std::unique_ptr<faiss::Index> index)
      : index_(std::move(index)), finder_(std::in_place, *index_, 1), search_(*index_) {}

  size_t Offer(Selection& selection, double effort) const override {
    const Query& query = selection.query();
    std::vector<float> values = selection.probe().values;
    if (query.metric == v1::METRIC_COSINE) {
      for (float& value : values) value *= selection.probe_scale();
    }
    const EffortSearch::Found found = search_(values, query.k + query.excluded.size(), effort);
    selection.ScoreAll(found.rows);
    return found.rows_met;
  }

  // As with the graph, a search may meet a sixth of the rows. But a small space that names an index
  // is let use it.
  Efforts efforts() const override {
    return {.least = 1,
            .growth = 1.3,
            .most = 1000,
            .most_rows_met = std::max<size_t>(index_->ntotal / 6, 30'000)};
  }

  void Save(Part& part) override {
    finder_.reset();  // FAISS can write only its own types.
    const auto writer = std::make_shared<faiss::VectorIOWriter>();
    faiss::write_index(index_.get(), writer.get());
    finder_.emplace(*index_, 1);
    part.Put(kFaissArray, Array<uint8_t>(writer->data, writer));
  }

 private:
  std::unique_ptr<faiss::Index> index_;
  std::optional<ListFinder> finder_;
  EffortSearch search_;
};

}  // namespace

FactoryIndex::CandidatesOr FactoryIndex::BuildCandidates(
    const std::function<bool()>& abandoned) const try {
  if (ntotal == 0) return nullptr;
  FIRTH_ASSIGN_OR_RETURN(auto index, MakeFaissIndex(description_, d, metric()));
  FIRTH_RETURN_IF_ERROR(TrainAndFill(*index, scorer(), metric(), threads, abandoned));
  return std::make_unique<FaissCandidates>(std::move(index));
} catch (const faiss::FaissException& error) {
  return Invalid("cannot build the FAISS index \"{}\" of {} vectors: {}", description_, ntotal,
                 ReasonOf(error));
}

// FAISS trusts what it reads, so it sees only bytes that have passed our checksum.
FactoryIndex::CandidatesOr FactoryIndex::OpenCandidates(const Part& part) const try {
  FIRTH_ASSIGN_OR_RETURN(const auto bytes, part.Get<uint8_t>(kFaissArray));
  BytesReader reader(bytes.span());
  std::unique_ptr<faiss::Index> index(faiss::read_index(&reader));
  if (index->ntotal != ntotal || index->d != d)
    return absl::DataLossError("the stored FAISS index is of other vectors");
  return std::make_unique<FaissCandidates>(std::move(index));
} catch (const faiss::FaissException& error) {
  return Error(StatusCode::kFailedPrecondition,
               "this build's FAISS cannot read the stored index ({}): run `firth index` with it",
               ReasonOf(error));
}

}  // namespace firth
