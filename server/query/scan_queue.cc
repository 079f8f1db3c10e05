#include "server/query/scan_queue.h"

#include <unistd.h>

#include <algorithm>
#include <tuple>

#include "lib/base/array.h"

namespace firth {

ScanQueue::ScanQueue(size_t threads, int niceness) {
  for (size_t i = 0; i < threads; ++i) {
    workers_.emplace_back([this, niceness] {
      std::ignore = nice(niceness);
      Work();
    });
  }
}

ScanQueue::~ScanQueue() {
  const MutexLock lock(mutex_);
  stopping_ = true;
  arrived_.notify_all();
}

StatusOr<std::vector<Answer>> ScanQueue::Search(const ExactIndex& index,
                                                std::span<const Query* const> queries,
                                                const std::function<bool()>& abandoned) {
  Job job{index, queries, abandoned, std::vector<Answer>(queries.size())};
  MutexLock lock(mutex_);
  if (!job.done()) waiting_.push_back(&job);
  arrived_.notify_one();
  while (!job.done()) lock.Wait(job.finished);
  FIRTH_RETURN_IF_ERROR(job.status);
  return std::move(job.answers);
}

size_t ScanQueue::waiting() const {
  const MutexLock lock(mutex_);
  return waiting_.size();
}

void ScanQueue::DropAbandoned() {
  std::erase_if(waiting_, [](Job* job) {
    if (!job->abandoned()) return false;
    job->status = absl::CancelledError("the call was abandoned");
    job->taken = job->queries.size();
    job->finished.notify_one();
    return true;
  });
}

std::vector<ScanQueue::Item> ScanQueue::TakePass() {
  // Passes for sums of sparse rows could be far longer, and every lone query would wait for them.
  constexpr size_t kMostQueries = 96;
  MutexLock lock(mutex_);
  for (DropAbandoned(); waiting_.empty() && !stopping_; DropAbandoned()) lock.Wait(arrived_);
  std::vector<Item> pass;
  if (waiting_.empty()) return pass;
  const ExactIndex* index = &waiting_.front()->index;
  std::list<Job*> others;
  for (double filled = 0; filled < 0.9999 && !waiting_.empty();) {
    Job* job = waiting_.front();
    if (&job->index != index) {
      others.splice(others.end(), waiting_, waiting_.begin());
      continue;
    }
    filled += 1.0 / std::min(kMostQueries, index->PassSize(*job->queries[job->taken]));
    pass.push_back({job, job->taken++});
    ++job->running;
    waiting_.splice(waiting_.end(), waiting_, waiting_.begin());
    if (job->taken == job->queries.size()) waiting_.pop_back();
  }
  waiting_.splice(waiting_.begin(), others);
  if (!waiting_.empty()) arrived_.notify_one();
  return pass;
}

void ScanQueue::Work() {
  for (std::vector<Item> pass; !(pass = TakePass()).empty();) {
    ++passes_;
    Status status;
    try {
      std::vector<const Query*> queries;
      queries.reserve(pass.size());
      for (const Item& item : pass) queries.push_back(item.job->queries[item.query]);
      status = CatchDamage([&] {
        std::vector<Answer> answers = pass[0].job->index.Search(queries);
        for (size_t i = 0; i < pass.size(); ++i)
          pass[i].job->answers[pass[i].query] = std::move(answers[i]);
        return OkStatus();
      });
    } catch (const std::bad_alloc&) {
      status = absl::ResourceExhaustedError("the server is out of memory");
    }
    const MutexLock lock(mutex_);
    for (const Item& item : pass) {
      item.job->status.Update(status);
      --item.job->running;
      if (item.job->done()) item.job->finished.notify_one();
    }
  }
}

}  // namespace firth
