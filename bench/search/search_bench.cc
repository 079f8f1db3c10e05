// firth's side of search.py: times top-10 searches on one core, in this process.
// Usage: search_bench VECTORS exact|graph|FACTORY_STRING QUERIES...    All are word2vec files.
// Each line of output is a JSON object with the query file, the mode, the rate and the rows found.
#include <array>
#include <iostream>

#include <absl/cleanup/cleanup.h>
#include <absl/time/clock.h>
#include <fmt/ranges.h>

#include "lib/base/machine.h"
#include "lib/formats/import.h"
#include "lib/index/approximate/kinds.h"
#include "lib/simd/vector_ops.h"
#include "lib/store/store.h"

namespace firth {
namespace {

constexpr size_t kTop = 10;

struct QuerySet {
  std::string file;
  size_t count;
  std::vector<float> values;
};

// `search` fills kTop rows for each query.
void Time(const QuerySet& set, const std::string& mode, size_t count,
          absl::FunctionRef<void(FaissId*)> search) {
  std::vector<FaissId> rows(count * kTop, -1);
  absl::Duration best = absl::InfiniteDuration();
  for (int run = 0; run < (mode == "batch" || mode == "single" ? 3 : 1); ++run) {
    const absl::Time start = absl::Now();
    search(rows.data());
    best = std::min(best, absl::Now() - start);
  }
  fmt::print(R"({{"file":"{}","mode":"{}","instructions":"{}","rate":{},"rows":[{}]}})"
             "\n",
             set.file, mode, simd::TargetName(), count / absl::ToDoubleSeconds(best),
             fmt::join(rows, ","));
}

void TimeExact(const faiss::Index& index, const QuerySet& set) {
  std::vector<float> scores(set.count * kTop);
  Time(set, "batch", set.count, [&](FaissId* rows) {
    index.search(set.count, set.values.data(), kTop, scores.data(), rows);
  });
  const size_t few = std::min<size_t>(set.count, 300);
  Time(set, "single", few, [&](FaissId* rows) {
    for (size_t i = 0; i < few; ++i)
      index.search(1, &set.values[i * index.d], kTop, scores.data(), rows + i * kTop);
  });
}

void TimeApproximate(const ApproximateIndex& index, const QuerySet& set, bool sweep) {
  const auto time = [&](const std::string& mode, double recall, double effort) {
    SearchParameters parameters;
    parameters.recall = recall;
    parameters.effort = effort;
    std::array<float, kTop> scores;
    Time(set, mode, set.count, [&](FaissId* rows) {
      for (size_t i = 0; i < set.count; ++i)
        index.search(1, &set.values[i * index.d], kTop, scores.data(), rows + i * kTop,
                     &parameters);
    });
  };
  for (int effort = 1; sweep && effort < 30; ++effort)
    time(fmt::format("effort {}", effort), 0, effort);
  for (const double recall : {0.8, 0.9, 0.95, 0.99}) {
    if (recall <= index.best_recall()) time(fmt::format("asked for {}", recall), recall, 0);
  }
}

// Publishes the vectors with their index and maps them again, as a server has them.
StatusOr<Space> Stored(const std::string& file, const std::string& kind, Reporter& reporter) {
  FIRTH_ASSIGN_OR_RETURN(Space space, ImportVectors(file, reporter));
  const absl::Time start = absl::Now();
  if (kind != "exact") space.record.set_approximate_index(kind);
  FIRTH_RETURN_IF_ERROR(AddApproximateIndex(space, AvailableCores()).status());
  const absl::Duration building = absl::Now() - start;
  const Store store(UniquePath(fs::temp_directory_path(), "search_bench"));
  const absl::Cleanup remove = [&] { fs::remove_all(store.root()); };
  FIRTH_RETURN_IF_ERROR(store.CheckWritable("vectors"));
  FIRTH_ASSIGN_OR_RETURN(const SpaceRef ref, store.Publish("vectors", space));
  if (kind != "exact") {
    reporter.Note(fmt::format("firth {}: built and calibrated in {:.1f} s", kind,
                              absl::ToDoubleSeconds(building)));
  }
  return store.Load(ref);
}

Status Run(const std::vector<std::string>& arguments) {
  if (arguments.size() < 3)
    return Invalid("usage: search_bench VECTORS exact|graph|FACTORY_STRING QUERIES...");
  Reporter reporter(std::cerr, false);
  const std::string& kind = arguments[1];
  FIRTH_ASSIGN_OR_RETURN(Space space, Stored(arguments[0], kind, reporter));
  const ExactIndex exact(std::make_shared<Vectors>(std::move(space.vectors)), v1::METRIC_COSINE, 1);
  exact.Prepare();
  std::unique_ptr<ApproximateIndex> approximate;
  if (kind != "exact") {
    approximate = MakeApproximateIndex(kind, exact, 1);
    FIRTH_RETURN_IF_ERROR(approximate->Open(space.parts[kApproximatePart]));
  }
  for (const std::string& file : std::span(arguments).subspan(2)) {
    FIRTH_ASSIGN_OR_RETURN(const Space queries, ImportVectors(file, reporter));
    QuerySet set{file, queries.vectors.rows()};
    for (size_t i = 0; i < set.count; ++i)
      std::ranges::copy(queries.vectors.Row(i), std::back_inserter(set.values));
    approximate ? TimeApproximate(*approximate, set, kind == kGraphKind) : TimeExact(exact, set);
  }
  return OkStatus();
}

}  // namespace
}  // namespace firth

int main(int argc, char** argv) {
  const firth::Status status = firth::Run({argv + 1, argv + argc});
  if (!status.ok()) std::cerr << status << '\n';
  return status.ok() ? 0 : 1;
}
