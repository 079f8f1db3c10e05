#include "trainer/epochs/checkpoint.h"

#include <algorithm>
#include <atomic>

#include <absl/cleanup/cleanup.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "lib/store/database.h"
#include "lib/store/staging.h"

namespace firth {
namespace {

std::atomic<bool> stop_signalled = false;  // A signal handler can reach nothing else.

std::string StateName(size_t index) { return fmt::format("state{}", index); }

template <typename T>
std::span<char> WritableBytes(std::span<T> items) {
  return {reinterpret_cast<char*>(items.data()), items.size_bytes()};
}

// The cursor as numbers: its three fields, then the epochs' losses.
StatusOr<std::vector<double>> ReadCheckpoint(const fs::path& folder,
                                             std::span<Matrix* const> state) {
  FIRTH_ASSIGN_OR_RETURN(const Database database, Database::Open(folder));
  std::vector<double> numbers;
  FIRTH_RETURN_IF_ERROR(database.Read("cursor", numbers));
  if (numbers.size() < 3) return database.Damaged("it has no cursor");
  for (size_t i = 0; i < state.size(); ++i) {
    const ArrayView view = ViewOf(*state[i]);
    FIRTH_RETURN_IF_ERROR(database.ReadInto(
        StateName(i),
        {reinterpret_cast<char*>(state[i]->data()), view.rows, view.row_bytes, view.stride}));
  }
  return numbers;
}

}  // namespace

StatusOr<std::string> Fingerprint(const Corpus& corpus, const v1::SpaceRecord& record,
                                  const TrainingContext& training) {
  uint64_t hash = 0;
  const auto add = [&](std::string_view bytes) {
    hash = XXH3_64bits_withSeed(bytes.data(), bytes.size(), hash);
    return OkStatus();
  };
  for (const std::string_view bytes :
       {BytesOf(corpus.vocabulary.words.text()), BytesOf(std::span(corpus.vocabulary.counts))})
    add(bytes).IgnoreError();
  add(record.options().SerializeAsString() + record.continued_from()).IgnoreError();
  FIRTH_RETURN_IF_ERROR(corpus.stream.ForEachPiece(
      [&](std::span<const WordId> piece) { return add(BytesOf(piece)); }));
  if (training.ranks != nullptr) {
    const std::vector<double> all = training.ranks->Gather(hash >> 11);  // 53 bits fit in a double.
    hash = XXH3_64bits(all.data(), all.size() * sizeof(double));
  }
  return fmt::format("{:016x}", hash);
}

Checkpoint::Checkpoint(const TrainingContext& training, const std::string& fingerprint,
                       std::vector<Matrix*> state)
    : training_(training),
      folder_(training.checkpoints->folder / fingerprint),
      state_(std::move(state)),
      save_seconds_(0) {
  constexpr double kUsualBytesPerSecond = 300e6;  // Until a save has been timed.
  for (const Matrix* matrix : state_)
    save_seconds_ += matrix->rows() * matrix->columns() * sizeof(float) / kUsualBytesPerSecond;
}

StatusOr<Cursor> Checkpoint::Restore() {
  std::vector<double> numbers;
  std::error_code error;
  training_.checkpoints->used = folder_;
  if (training_.leads()) Staging::RemoveAbandoned(folder_.parent_path());
  if (training_.leads() && fs::exists(folder_, error)) {
    StatusOr<std::vector<double>> read = ReadCheckpoint(folder_, state_);
    if (!read.ok())
      return Error(read.status().code(), "{}; remove it to start again", MessageOf(read.status()));
    numbers = *std::move(read);
  } else if (training_.leads() &&
             !std::ranges::all_of(fs::directory_iterator(folder_.parent_path(), error),
                                  Staging::IsStaging)) {
    training_.reporter.Note(
        fmt::format("{} has a checkpoint of another corpus or other options; it stays, and this "
                    "run starts afresh",
                    folder_.parent_path().string()));
  }
  if (Ranks* ranks = training_.ranks) {
    numbers.resize(ranks->Gather(numbers.size())[0]);
    ranks->Broadcast(0, WritableBytes(std::span(numbers)));
    for (Matrix* matrix : numbers.empty() ? std::vector<Matrix*>() : state_) {
      ranks->Broadcast(0,
                       WritableBytes(std::span(matrix->data(), matrix->rows() * matrix->stride())));
    }
  }
  if (numbers.empty()) return Cursor();
  return Cursor{static_cast<uint64_t>(numbers[0]),
                numbers[1],
                numbers[2],
                {numbers.begin() + 3, numbers.end()}};
}

Status Checkpoint::Save(const Cursor& cursor) {
  const auto start = std::chrono::steady_clock::now();
  const absl::Cleanup time = [&] {
    saved_ = std::chrono::steady_clock::now();
    save_seconds_ = std::chrono::duration<double>(saved_ - start).count();
  };
  if (!training_.leads()) return OkStatus();
  std::vector<double> numbers = cursor.epoch_losses;
  numbers.insert(numbers.begin(),
                 {static_cast<double>(cursor.tasks_done), cursor.loss, cursor.terms});
  Arrays arrays = {{"cursor", ViewOf(numbers)}};
  for (size_t i = 0; i < state_.size(); ++i) arrays[StateName(i)] = ViewOf(*state_[i]);
  std::error_code ignored;  // Creating the staging folder reports it.
  fs::create_directories(folder_.parent_path(), ignored);
  FIRTH_ASSIGN_OR_RETURN(Staging staging, Staging::Create(folder_.parent_path()));
  FIRTH_RETURN_IF_ERROR(WriteDatabase(staging.path(), arrays));
  return staging.Replace(folder_);
}

bool Checkpoint::Due() const {
  const double wait = training_.checkpoints->seconds.value_or(std::max(30.0, 100 * save_seconds_));
  return training_.leads() &&
         std::chrono::steady_clock::now() - saved_ >= std::chrono::duration<double>(wait);
}

StopSignals::StopSignals() {
  stop_signalled = false;
  struct sigaction action = {};
  action.sa_handler = [](int) { stop_signalled = true; };
  action.sa_flags = SA_RESETHAND | SA_RESTART;
  sigaction(SIGINT, &action, &interrupt_);
  sigaction(SIGTERM, &action, &terminate_);
}

StopSignals::~StopSignals() {
  sigaction(SIGINT, &interrupt_, nullptr);
  sigaction(SIGTERM, &terminate_, nullptr);
}

bool StopSignals::Received() { return stop_signalled; }

}  // namespace firth
