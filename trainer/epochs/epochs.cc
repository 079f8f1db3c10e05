#include "trainer/epochs/epochs.h"

#include <atomic>
#include <cmath>
#include <numeric>
#include <optional>

#include "lib/base/mutex.h"
#include "lib/base/parallel.h"
#include "lib/simd/vector_ops.h"
#include "trainer/epochs/checkpoint.h"
#include "trainer/epochs/rank_combiner.h"

namespace firth {
namespace {

Status Diverged(uint64_t epoch) {
  return Invalid("the loss is not finite in epoch {}: lower --learning-rate", epoch + 1);
}

// Tasks run in rounds. Between two rounds every task before the cursor is done and no later one has
// begun, so the state can be saved or exchanged.
class EpochRunner {
 public:
  EpochRunner(const EpochPlan& plan, const TrainingContext& training, TaskRunner train)
      : plan_(plan), training_(training), train_(train), order_(plan.parts) {}

  Status Run(const Corpus& corpus, v1::SpaceRecord& record) {
    FIRTH_RETURN_IF_ERROR(Begin(corpus, record));
    const uint64_t all_tasks = uint64_t{plan_.epochs} * plan_.parts;
    uint64_t rounds = 0;
    while (cursor_.tasks_done < all_tasks) {
      FIRTH_RETURN_IF_ERROR(RunRound());
      FIRTH_RETURN_IF_ERROR(EndRound(++rounds, cursor_.tasks_done == all_tasks));
    }
    record.mutable_epoch_losses()->Assign(cursor_.epoch_losses.begin(), cursor_.epoch_losses.end());
    if (combiner_)
      training_.reporter.Note(
          fmt::format("each rank exchanged {} bytes in {} rounds", combiner_->bytes(), rounds));
    return OkStatus();
  }

 private:
  Status Begin(const Corpus& corpus, const v1::SpaceRecord& record) {
    if (training_.checkpoints != nullptr) {
      FIRTH_ASSIGN_OR_RETURN(const std::string fingerprint, Fingerprint(corpus, record, training_));
      FIRTH_ASSIGN_OR_RETURN(cursor_,
                             checkpoint_.emplace(training_, fingerprint, plan_.state).Restore());
      signals_.emplace();
    }
    const double epochs_done = static_cast<double>(cursor_.tasks_done) / plan_.parts;
    if (epochs_done > 0)
      training_.reporter.Note(
          fmt::format("resuming from a checkpoint, after {:.2f} epochs", epochs_done));
    if (Ranks* ranks = training_.ranks) {
      combiner_.emplace(*ranks, plan_.state);
      // The ranks together see about as much text in a round however many they are.
      constexpr size_t kTasksPerRound = 16;
      round_tasks_ = std::max<size_t>(std::ranges::max(ranks->Gather(training_.threads)),
                                      kTasksPerRound / ranks->size());
    }
    training_.reporter.Begin("training", (plan_.epochs - epochs_done) * plan_.units_per_epoch,
                             plan_.unit);
    return OkStatus();
  }

  bool Stopping() const { return signals_ && StopSignals::Received(); }
  bool MustSave() const { return checkpoint_ && (Stopping() || checkpoint_->Due()); }

  Status RunRound() {
    const uint64_t epoch = cursor_.tasks_done / plan_.parts;
    const uint64_t epoch_seed =
        Random(plan_.seed + (training_.ranks ? training_.ranks->rank() << 32 : 0), epoch).Next();
    if (std::exchange(ordered_epoch_, epoch) != epoch) {
      std::iota(order_.begin(), order_.end(), 0);
      Random(epoch_seed, plan_.parts).Shuffle(std::span(order_));
    }
    const uint64_t end = std::min((epoch + 1) * plan_.parts, cursor_.tasks_done + round_tasks_);
    const double all_tasks = static_cast<double>(plan_.epochs) * plan_.parts;
    std::atomic<uint64_t> next = cursor_.tasks_done;
    Mutex mutex;
    FIRTH_RETURN_IF_ERROR(RunOnThreads(training_.threads, [&](size_t thread) {
      // Ranks must end their rounds together, so only a lone process ends one early.
      for (uint64_t index = next++; index < end; index = !combiner_ && MustSave() ? end : next++) {
        const uint32_t part = order_[index % plan_.parts];
        Task task{part, thread, Random(epoch_seed, part), index / all_tasks,
                  (index + 1) / all_tasks};
        const StatusOr<TaskResult> result = train_(task);
        if (!result.ok() || !std::isfinite(result->loss)) {
          next = end;
          return result.ok() ? Diverged(epoch) : result.status();
        }
        const MutexLock lock(mutex);
        round_.loss += result->loss;
        round_.terms += result->terms;
        training_.reporter.Advance(result->units, (cursor_.loss + round_.loss) /
                                                      std::max(1.0, cursor_.terms + round_.terms));
      }
      return OkStatus();
    }));
    cursor_.tasks_done = std::min(end, next.load());
    return OkStatus();
  }

  Status EndRound(uint64_t round, bool last) {
    const bool stopping = Stopping();
    std::array<double, 4> sums = {round_.loss, 1.0 * round_.terms, 1.0 * MustSave(),
                                  1.0 * stopping};
    round_ = {};
    if (training_.ranks != nullptr) training_.ranks->Sum(sums);
    const auto [loss, terms, savers, stoppers] = sums;
    cursor_.loss += loss;
    cursor_.terms += terms;
    if (cursor_.tasks_done % plan_.parts == 0) {
      // A value can overflow after the last loss that it had a part in.
      for (const Matrix* matrix : plan_.state) {
        if (!simd::AllFinite({matrix->data(), matrix->rows() * matrix->stride()}))
          return Diverged(cursor_.epoch_losses.size());
      }
      cursor_.epoch_losses.push_back(std::exchange(cursor_.loss, 0) /
                                     std::max(1.0, std::exchange(cursor_.terms, 0)));
      training_.reporter.Note(fmt::format("epoch {} of {}: loss {:.4f}",
                                          cursor_.epoch_losses.size(), plan_.epochs,
                                          cursor_.epoch_losses.back()));
    }
    if (combiner_) savers > 0 || last ? combiner_->Everything() : combiner_->AfterRound(round);
    if (savers == 0 || (last && stoppers == 0)) return OkStatus();
    const Status saved = checkpoint_->Save(cursor_);
    if (stoppers > 0) {
      if (training_.ranks != nullptr)
        training_.ranks->Gather(0);  // None may exit before the save is whole.
      return saved.ok()
                 ? absl::CancelledError("stopped at a checkpoint: run the same command to resume")
                 : saved;
    }
    // The run itself may yet find room for its result.
    training_.reporter.Note(
        saved.ok() ? fmt::format("saved a checkpoint in {:.2f} s", checkpoint_->save_seconds())
                   : "no checkpoint was saved: " + MessageOf(saved));
    return OkStatus();
  }

  const EpochPlan& plan_;
  const TrainingContext& training_;
  TaskRunner train_;
  std::vector<uint32_t> order_;
  uint64_t ordered_epoch_ = UINT64_MAX;
  uint64_t round_tasks_ = plan_.parts;
  Cursor cursor_;
  TaskResult round_;
  std::optional<Checkpoint> checkpoint_;
  std::optional<StopSignals> signals_;
  std::optional<RankCombiner> combiner_;
};

}  // namespace

Status RunEpochs(const EpochPlan& plan, const Corpus& corpus, const TrainingContext& training,
                 TaskRunner train, v1::SpaceRecord& record) {
  return EpochRunner(plan, training, train).Run(corpus, record);
}

void Randomize(Matrix& matrix, float width, uint64_t seed, size_t threads) {
  ParallelFor(threads, matrix.rows(), 4096, [&](size_t begin, size_t end) {
    Random random(~seed, begin);
    for (size_t row = begin; row < end; ++row) {
      for (float& value : matrix[row]) value = width * random.Centered();
    }
  });
}

}  // namespace firth
