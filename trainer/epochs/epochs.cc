#include "trainer/epochs/epochs.h"

#include <cmath>
#include <mutex>
#include <numeric>

#include "lib/base/parallel.h"

namespace firth {

StatusOr<std::vector<double>> RunEpochs(const EpochPlan& plan, const Workshop& workshop,
                                        absl::FunctionRef<StatusOr<TaskResult>(Task&)> train) {
  std::vector<double> losses;
  std::vector<uint32_t> order(plan.parts);
  const double all_tasks = static_cast<double>(plan.epochs) * plan.parts;
  workshop.reporter.Begin("training", plan.epochs * plan.units_per_epoch, plan.unit);
  for (uint64_t epoch = 0; epoch < plan.epochs; ++epoch) {
    const uint64_t epoch_seed = Random(plan.seed, epoch).Next();
    std::iota(order.begin(), order.end(), 0);
    Random(epoch_seed, plan.parts).Shuffle(std::span(order));
    std::mutex mutex;
    TaskResult sum;
    const auto mean_loss = [&] { return sum.loss / std::max<uint64_t>(1, sum.terms); };
    FIRTH_RETURN_IF_ERROR(RunTasks(workshop.threads, plan.parts, [&](size_t i, size_t thread) {
      const double done = epoch * plan.parts + i;
      Task task{order[i], thread, Random(epoch_seed, order[i]), done / all_tasks, (done + 1) / all_tasks};
      FIRTH_ASSIGN_OR_RETURN(const TaskResult result, train(task));
      if (!std::isfinite(result.loss)) {
        return Invalid("the loss is not finite in epoch {}: lower --learning-rate", epoch + 1);
      }
      const std::lock_guard lock(mutex);
      sum.loss += result.loss;
      sum.terms += result.terms;
      workshop.reporter.Advance(result.units, mean_loss());
      return OkStatus();
    }));
    losses.push_back(mean_loss());
    workshop.reporter.Note(fmt::format("epoch {} of {}: loss {:.4f}", epoch + 1, plan.epochs, mean_loss()));
  }
  return losses;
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
