#include "server/net/descriptors.h"

#include <sys/eventfd.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <climits>

namespace firth {
namespace {

rlimit FileLimit() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  return limit;
}

// Read each time, since prlimit(1) can change it under a running server.
int SoftLimit() { return std::min<rlim_t>(FileLimit().rlim_cur, INT_MAX); }

// What clients never get. Loading a version opens about ten files, and one for each of its tables.
int Reserve(int limit) { return std::min(limit / 4, 1024); }

// -1 if none is free.
int LowestFreeDescriptor() {
  const int descriptor = eventfd(0, EFD_CLOEXEC);
  if (descriptor >= 0) close(descriptor);
  return descriptor;
}

}  // namespace

void Descriptors::RaiseLimit() {
  rlimit limit = FileLimit();
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

Descriptors::Descriptors(size_t most_connections)
    : wanted_ceiling_(most_connections + std::max(0, LowestFreeDescriptor())) {}

int Descriptors::ClientCeiling() const {
  const int limit = SoftLimit();
  return std::min<size_t>(wanted_ceiling_, limit - Reserve(limit));
}

int Descriptors::Margin() const { return Reserve(SoftLimit()) / 4; }

int Descriptors::Room() const {
  const int next = LowestFreeDescriptor();
  return next < 0 ? 0 : std::max(0, ClientCeiling() - next);
}

}  // namespace firth
