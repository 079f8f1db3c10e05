#include "trainer/pipeline/join_ranks.h"

#include <dlfcn.h>

#include <cstdlib>

#include "lib/base/file.h"

namespace firth {

StatusOr<std::unique_ptr<Ranks>> JoinRanks() {
  const char* size = std::getenv("OMPI_COMM_WORLD_SIZE");
  if (size == nullptr) size = std::getenv("PMI_SIZE");
  if (size == nullptr || std::string_view(size) == "1") return std::unique_ptr<Ranks>();
  // Beside the executable in a build tree, and under lib/firth once installed.
  const fs::path folder = fs::read_symlink("/proc/self/exe").parent_path();
  fs::path path = folder / "firth_mpi.so";
  if (!fs::exists(path)) path = folder.parent_path() / "lib/firth/firth_mpi.so";
  void* module = dlopen(path.c_str(), RTLD_NOW | RTLD_GLOBAL);
  void* join = module == nullptr ? nullptr : dlsym(module, "FirthJoinRanks");
  if (join == nullptr)
    return Error(StatusCode::kFailedPrecondition,
                 "training under MPI needs the package firth-mpi: {}", dlerror());
  return std::unique_ptr<Ranks>(reinterpret_cast<Ranks* (*)()>(join)());
}

}  // namespace firth
