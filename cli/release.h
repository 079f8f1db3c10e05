// Deciding whether a new version is served: at once, after checks, or not yet.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/command.h"
#include "cli/eval/checks.h"

namespace firth::cli {

// --check and --tolerate.
class CheckFlags {
 public:
  explicit CheckFlags(CLI::App& app);
  CheckFlags(const CheckFlags&) = delete;

  bool empty() const { return paths_.empty(); }
  // Before the long work, so that a misspelt path does not waste it.
  Status Read();
  // Reports each score. FAILED_PRECONDITION if one is worse than the current version's by more than
  // is tolerated.
  Status Run(const Store& store, const SpaceRef& candidate, uint32_t current) const;

 private:
  std::vector<std::string> paths_;
  double tolerance_ = 0.01;
  std::vector<Check> checks_;
};

// Those, --stage and --force.
class ReleaseFlags {
 public:
  explicit ReleaseFlags(CLI::App& app);
  ReleaseFlags(const ReleaseFlags&) = delete;

  Status Read() { return checks_.Read(); }

  // Stores the version, prints NAME@VERSION, and serves it unless it is to be staged. One that
  // shrank or that fails a check stays staged, and that is FAILED_PRECONDITION. With `base`, it is
  // ABORTED, and stores nothing, unless that version is still the current one.
  Status Release(const Store& store, const std::string& name, const Space& space,
                 std::optional<uint32_t> base = std::nullopt) const;

 private:
  CheckFlags checks_;
  bool stage_ = false;
  bool force_ = false;
};

// The files' names without their folders, for a version's record.
std::string SourceName(const std::vector<std::string>& paths);

}  // namespace firth::cli
