#include "server/query/scan_queue.h"

namespace firth {

ScanQueue::ScanQueue(size_t threads) {
  for (size_t i = 0; i < threads; ++i) workers_.emplace_back([this] { Work(); });
}

ScanQueue::~ScanQueue() {
  const std::lock_guard lock(mutex_);
  stopping_ = true;
  arrived_.notify_all();
}

StatusOr<std::vector<Answer>> ScanQueue::Search(const ExactIndex& index,
                                                std::span<const Query* const> queries,
                                                const std::function<bool()>& abandoned) {
  Job job{index, queries, abandoned, std::vector<Answer>(queries.size())};
  std::unique_lock lock(mutex_);
  if (!job.done()) waiting_.push_back(&job);
  arrived_.notify_one();
  job.finished.wait(lock, [&] { return job.done(); });
  FIRTH_RETURN_IF_ERROR(job.status);
  return std::move(job.answers);
}

size_t ScanQueue::waiting() const {
  const std::lock_guard lock(mutex_);
  return waiting_.size();
}

std::vector<ScanQueue::Item> ScanQueue::TakePass() {
  std::erase_if(waiting_, [](Job* job) {
    if (!job->abandoned()) return false;
    job->status = absl::CancelledError("the call was abandoned");
    job->taken = job->queries.size();
    job->finished.notify_one();
    return true;
  });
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
    filled += 1.0 / index->PassSize(*job->queries[job->taken]);
    pass.push_back({job, job->taken++});
    ++job->running;
    waiting_.splice(waiting_.end(), waiting_, waiting_.begin());
    if (job->taken == job->queries.size()) waiting_.pop_back();
  }
  waiting_.splice(waiting_.begin(), others);
  return pass;
}

void ScanQueue::Work() {
  std::unique_lock lock(mutex_);
  for (;;) {
    arrived_.wait(lock, [&] { return stopping_ || !waiting_.empty(); });
    if (waiting_.empty()) return;
    const std::vector<Item> pass = TakePass();
    if (pass.empty()) continue;
    if (!waiting_.empty()) arrived_.notify_one();
    lock.unlock();
    ++passes_;
    Status status;
    try {
      std::vector<const Query*> queries;
      queries.reserve(pass.size());
      for (const Item& item : pass) queries.push_back(item.job->queries[item.query]);
      std::vector<Answer> answers = pass[0].job->index.Search(queries);
      for (size_t i = 0; i < pass.size(); ++i)
        pass[i].job->answers[pass[i].query] = std::move(answers[i]);
    } catch (const std::bad_alloc&) {
      status = absl::ResourceExhaustedError("the server is out of memory");
    }
    lock.lock();
    for (const Item& item : pass) {
      item.job->status.Update(status);
      --item.job->running;
      if (item.job->done()) item.job->finished.notify_one();
    }
  }
}

}  // namespace firth
