#include "trainer/predict/predict.h"

#include <algorithm>
#include <deque>

#include "lib/base/machine.h"
#include "trainer/epochs/epochs.h"
#include "trainer/predict/window_trainer.h"

namespace firth {
namespace {

// A network, and each thread's trainer of it.
struct Learner {
  Learner(const Vocabulary& vocabulary, const v1::SpaceRecord& record, size_t threads)
      : network(vocabulary, record, threads),
        rates(vocabulary, record.options().sample(), network, threads) {
    const auto objective =
        MakeObjective(record.options(), vocabulary.counts, threads, network.outputs);
    for (size_t i = 0; i < threads; ++i)
      trainers.emplace_back(record.options(), rates, network, objective->ForAnotherThread());
  }

  Network network;
  SamplingRates rates;
  std::deque<WindowTrainer> trainers;
};

// A space's members, or else the space itself.
template <typename AnySpace>
std::span<AnySpace> NetworksOf(AnySpace& space) {
  return space.members.empty() ? std::span(&space, 1) : std::span(space.members);
}

// Blocks ignore lines, so one long line spreads over every thread.
size_t CountBlocks(const Corpus& corpus, const v1::TrainingOptions& options, Ranks* ranks) {
  const uint64_t block = options.objective() == v1::OBJECTIVE_SOFTMAX
                             ? 1024
                             : std::clamp<uint64_t>(corpus.tokens / 256, 1024, 16384);
  // Every rank has as many blocks as the one with the most text.
  const uint64_t size = corpus.stream.size();
  return std::max<size_t>(1, CeilDiv(ranks ? std::ranges::max(ranks->Gather(size)) : size, block));
}

}  // namespace

Status TrainPredictive(const Corpus& corpus, const TrainingContext& training, Space& space,
                       const Space* base) {
  const v1::TrainingOptions& options = space.record.options();
  const std::span<Space> results = NetworksOf(space);
  double bytes = 0;
  for (const Space& result : results)
    bytes += Network::Bytes(corpus.vocabulary.size(), result.record);
  FIRTH_RETURN_IF_ERROR(CheckMemory((training.ranks ? 2 : 1) * bytes, "training"));

  std::vector<std::optional<WordId>> now;
  for (WordId old = 0; base != nullptr && old < base->vocabulary.size(); ++old)
    now.push_back(corpus.vocabulary.words.Find(base->vocabulary.words[old]));
  const uint64_t size = corpus.stream.size();
  EpochPlan plan{options.epochs(), CountBlocks(corpus, options, training.ranks), options.seed(),
                 size, "tokens"};
  std::deque<Learner> learners;
  for (size_t i = 0; i < results.size(); ++i) {
    Network& network =
        learners.emplace_back(corpus.vocabulary, results[i].record, training.threads).network;
    if (base != nullptr) network.Inherit(NetworksOf(*base)[i], now);
    for (Matrix* matrix : {&network.words, &network.outputs, &network.ngrams, &network.positions}) {
      if (matrix->rows() > 0) plan.state.push_back(matrix);
    }
  }

  const auto train = [&](Task& task) -> StatusOr<TaskResult> {
    const auto start_of = [&](size_t part) -> uint64_t {
      return size * (static_cast<double>(part) / plan.parts);
    };
    std::vector<WordId> block(start_of(task.part + 1) - start_of(task.part));
    FIRTH_RETURN_IF_ERROR(corpus.stream.Read(start_of(task.part), block));
    TaskResult result{.units = block.size()};
    for (Learner& learner : learners) learner.trainers[task.thread].Train(block, task, result);
    return result;
  };
  FIRTH_RETURN_IF_ERROR(RunEpochs(plan, corpus, training, train, space.record));
  for (size_t i = 0; i < results.size(); ++i)
    learners[i].network.MoveInto(results[i], training.threads);
  return OkStatus();
}

}  // namespace firth
