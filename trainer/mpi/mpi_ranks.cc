// The only code that links to MPI. It is a module that `firth train` loads under mpirun, so a
// server needs no MPI on its machine.
#define OMPI_SKIP_MPICXX
#include <mpi.h>

#include <algorithm>

#include "trainer/corpus/ranks.h"

namespace firth {
namespace {

class MpiRanks final : public Ranks {
 public:
  MpiRanks() {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Comm_size(MPI_COMM_WORLD, &size_);
  }

  size_t rank() const override { return rank_; }
  size_t size() const override { return size_; }

  void Sum(std::span<float> values) override {
    MPI_Allreduce(MPI_IN_PLACE, values.data(), values.size(), MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD);
  }
  void Sum(std::span<double> values) override {
    MPI_Allreduce(MPI_IN_PLACE, values.data(), values.size(), MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  }

  void Broadcast(size_t from, std::span<char> bytes) override {
    constexpr size_t kMostBytes = size_t{1} << 30;  // MPI counts in int.
    for (size_t at = 0; at < bytes.size(); at += kMostBytes) {
      MPI_Bcast(&bytes[at], std::min(kMostBytes, bytes.size() - at), MPI_BYTE, from,
                MPI_COMM_WORLD);
    }
  }

  void Finish() override { MPI_Finalize(); }

 private:
  int rank_ = 0;
  int size_ = 1;
};

}  // namespace
}  // namespace firth

extern "C" firth::Ranks* FirthJoinRanks() { return new firth::MpiRanks(); }
