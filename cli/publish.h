#pragma once

#include <optional>
#include <string>

#include "cli/command.h"
#include "cli/index_flag.h"
#include "cli/release.h"
#include "lib/base/machine.h"
#include "trainer/align/align.h"

namespace firth::cli {

// Where a command that makes a space will put it, with which approximate index, and whether it is
// served at once.
class PublishFlags : public StoreFlag {
 public:
  explicit PublishFlags(CLI::App& app);

  const std::string& name() const { return name_; }

  // These find out before the long work whether Publish could succeed.
  Status Check();
  Status CheckIndexSuits(const v1::TrainingOptions& options) const;

  // The current version, unless there is none or it cannot be read.
  std::optional<Replaced> LoadReplaced(bool rotate) const;

  // Builds the index on `threads` threads, and then does as ReleaseFlags::Release.
  Status Publish(Space& space, size_t threads = AvailableCores()) const;

 private:
  std::string name_;
  std::string index_ = kNoIndex;
  ReleaseFlags release_;
};

}  // namespace firth::cli
