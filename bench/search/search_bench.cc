// firth's side of search.py: times top-10 searches on one core, in this process.
// Usage: search_bench VECTORS exact|graph|FACTORY_STRING QUERIES...    All are word2vec files.
// Each line of output is a JSON object with the query file, the mode, the rate and the rows found.
#include <array>
#include <iostream>

#include <absl/time/clock.h>
#include <fmt/ranges.h>

#include "lib/base/machine.h"
#include "lib/formats/import.h"
#include "lib/index/approximate/kinds.h"
#include "lib/simd/vector_ops.h"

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

Status Run(const std::vector<std::string>& arguments) {
  if (arguments.size() < 3)
    return Invalid("usage: search_bench VECTORS exact|graph|FACTORY_STRING QUERIES...");
  Reporter reporter(std::cerr, false);
  FIRTH_ASSIGN_OR_RETURN(Space space, ImportVectors(arguments[0], reporter));
  const ExactIndex exact(std::make_shared<Vectors>(std::move(space.vectors)), v1::METRIC_COSINE, 1);
  exact.Prepare();
  const std::string& kind = arguments[1];
  std::unique_ptr<ApproximateIndex> approximate;
  if (kind != "exact") {
    const absl::Time start = absl::Now();
    approximate = MakeApproximateIndex(kind, exact, AvailableCores());
    FIRTH_RETURN_IF_ERROR(approximate->Build());
    reporter.Note(fmt::format("firth {}: built and calibrated in {:.1f} s", kind,
                              absl::ToDoubleSeconds(absl::Now() - start)));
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
