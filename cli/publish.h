#pragma once

#include <optional>
#include <string>

#include "cli/command.h"
#include "cli/index_flag.h"
#include "lib/base/machine.h"

namespace firth::cli {

// Where a command that makes a space will put it, and with which approximate index.
class PublishFlags : public StoreFlag {
 public:
  explicit PublishFlags(CLI::App& app) : StoreFlag(app) {
    app.add_option("--name", name_, "The space's name; if it exists, this is its next version")
        ->required();
    app.add_option("--index", index_, fmt::format("An approximate index to store: {}", kIndexHelp))
        ->type_name("KIND");
  }

  const std::string& name() const { return name_; }

  // These find out before the long work whether Publish could succeed.
  Status Check() const {
    FIRTH_RETURN_IF_ERROR(CheckIndex(index_));
    return store().CheckWritable(name_);
  }
  Status CheckIndexSuits(const v1::TrainingOptions& options) const {
    if (index_ != kNoIndex && options.reduction() == v1::REDUCTION_NONE)
      return Invalid("--index needs a dense space, and this model's is sparse");
    return CheckIndex(index_, options.dim() > 0 ? std::optional(options.dim()) : std::nullopt,
                      options.metric());
  }

  // Builds the index on `threads` threads, and prints NAME@VERSION.
  Status Publish(Space& space, size_t threads = AvailableCores()) const {
    if (const Status built = SetIndex(index_, threads, space); !built.ok()) {
      // An import can be run again, but hours of training must not be lost for an index.
      if (!space.record.has_options()) return built;
      Console().Note(fmt::format("{}\npublishing without it; `firth index {} KIND` adds one",
                                 MessageOf(built), name_));
      space.record.clear_approximate_index();
    }
    FIRTH_ASSIGN_OR_RETURN(const SpaceRef ref, store().Publish(name_, space));
    Console().Note(fmt::format("published {} words of {} dimensions", space.vocabulary.size(),
                               space.vectors.dimension()));
    fmt::print("{}\n", ref.ToString());
    return OkStatus();
  }

 private:
  std::string name_;
  std::string index_ = kNoIndex;
};

}  // namespace firth::cli
