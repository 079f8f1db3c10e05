#pragma once

#include "cli/command.h"

namespace firth::cli {

// Where a command that makes a space will put it.
class PublishFlags : public StoreFlag {
 public:
  explicit PublishFlags(CLI::App& app) : StoreFlag(app) {
    app.add_option("--name", name_, "The space's name; if it exists, this is its next version")
        ->required();
  }

  const std::string& name() const { return name_; }
  Status Check() const { return store().CheckWritable(name_); }

  // Prints NAME@VERSION.
  Status Publish(const Space& space) const {
    FIRTH_ASSIGN_OR_RETURN(const SpaceRef ref, store().Publish(name_, space));
    Console().Note(fmt::format("published {} words of {} dimensions", space.vocabulary.size(),
                               space.vectors.dimension()));
    fmt::print("{}\n", ref.ToString());
    return OkStatus();
  }

 private:
  std::string name_;
};

}  // namespace firth::cli
