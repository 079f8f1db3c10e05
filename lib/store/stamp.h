#pragma once

#include <vector>

#include "lib/store/mapped_part.h"

namespace firth {

// The tables in a version's folder at one moment, for a server to notice that they have changed.
class Stamp {
 public:
  // Empty if the folder cannot be read.
  static Stamp Of(const fs::path& version);

  bool operator==(const Stamp&) const = default;

  // Whether a table that `earlier` saw has since been written to in place. A Space that was loaded
  // then maps that file, and must no longer be read.
  bool Overwrites(const Stamp& earlier) const;

 private:
  std::vector<FileIdentity> tables_;  // In order.
};

}  // namespace firth
