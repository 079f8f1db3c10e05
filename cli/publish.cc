#include "cli/publish.h"

namespace firth::cli {
namespace {

void ReportAlignment(const std::string& name, const v1::Alignment& alignment) {
  if (alignment.previous() == 0) return;
  const std::string previous = SpaceRef{name, alignment.previous()}.ToString();
  Console().Note(
      alignment.since() > 0
          ? fmt::format("its vectors are comparable with those of {}: the mean cosine is {:.2f}",
                        previous, alignment.cosine())
          : fmt::format("its vectors cannot be compared with those of {}, since {}: compute again "
                        "any that you keep elsewhere",
                        previous, alignment.reason()));
}

}  // namespace

PublishFlags::PublishFlags(CLI::App& app) : StoreFlag(app), release_(app) {
  app.add_option("--name", name_, "The space's name; if it exists, this is its next version")
      ->required();
  app.add_option("--index", index_, fmt::format("An approximate index to store: {}", kIndexHelp))
      ->type_name("KIND");
}

Status PublishFlags::Check() {
  FIRTH_RETURN_IF_ERROR(CheckIndex(index_));
  FIRTH_RETURN_IF_ERROR(release_.Read());
  return store().CheckWritable(name_);
}

Status PublishFlags::CheckIndexSuits(const v1::TrainingOptions& options) const {
  if (index_ != kNoIndex && options.reduction() == v1::REDUCTION_NONE)
    return Invalid("--index needs a dense space, and this model's is sparse");
  return CheckIndex(index_, options.dim() > 0 ? std::optional(options.dim()) : std::nullopt,
                    options.metric());
}

std::optional<Replaced> PublishFlags::LoadReplaced(bool rotate) const {
  const StatusOr<SpaceRef> current = store().Resolve({name_});
  StatusOr<Space> space = current.ok() ? store().Load(*current) : current.status();
  if (space.ok()) return Replaced{current->version, *std::move(space), rotate};
  if (!absl::IsNotFound(space.status()))
    Console().Note("the new vectors will not be comparable with the old: " +
                   MessageOf(space.status()));
  return std::nullopt;
}

Status PublishFlags::Publish(Space& space, size_t threads) const {
  if (const Status built = SetIndex(index_, threads, space); !built.ok()) {
    // An import can be run again, but hours of training must not be lost for an index.
    if (!space.record.has_options()) return built;
    Console().Note(fmt::format("{}\npublishing without it; `firth index {} KIND` adds one",
                               MessageOf(built), name_));
    space.record.clear_approximate_index();
  }
  Console().Note(fmt::format("publishing {} words of {} dimensions", space.vocabulary.size(),
                             space.vectors.dimension()));
  ReportAlignment(name_, space.record.alignment());
  return release_.Release(store(), name_, space);
}

}  // namespace firth::cli
