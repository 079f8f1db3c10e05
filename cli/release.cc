#include "cli/release.h"

#include <algorithm>

#include "cli/session.h"
#include "lib/text/utf8.h"

namespace firth::cli {
namespace {

// Why a version looks as if its input had been cut short, or empty.
std::string Shrinkage(const Space& space, const v1::SpaceRecord& current) {
  const auto documents_of = [](const v1::SpaceRecord& record) {
    return record.has_search() ? record.searchable_documents() : record.corpus_documents();
  };
  constexpr uint64_t kShrinkFactor = 3;
  if (space.vocabulary.size() * kShrinkFactor < current.words()) {
    return fmt::format("it has {} words, where the current version has {}", space.vocabulary.size(),
                       current.words());
  }
  // Imported vectors and tables of counts have no documents to lose.
  const bool counted = space.record.has_search() || documents_of(space.record) > 0;
  if (!counted || documents_of(space.record) * kShrinkFactor >= documents_of(current)) return "";
  return fmt::format("it has {} documents, where the current version has {}",
                     documents_of(space.record), documents_of(current));
}

Status HeldBack(const SpaceRef& ref, const std::string& reason) {
  return Error(StatusCode::kFailedPrecondition,
               "{0} is staged, not served: {1}. To serve it all the same, run: firth promote {0}",
               ref.ToString(), reason);
}

}  // namespace

CheckFlags::CheckFlags(CLI::App& app) {
  CLI::Option* check =
      app.add_option("--check", paths_,
                     "Serve it only if it scores as well as the current version on this test set, "
                     "or folder of judged queries; repeatable")
          ->type_name("PATH")
          ->allow_extra_args(false);
  app.add_option("--tolerate", tolerance_, "How much lower a check's score may be")
      ->check(CLI::Range(0.0, 2.0).description(""))
      ->capture_default_str()
      ->needs(check);
}

Status CheckFlags::Read() {
  for (const std::string& path : paths_) {
    FIRTH_ASSIGN_OR_RETURN(checks_.emplace_back(), ReadCheck(path));
  }
  return OkStatus();
}

Status CheckFlags::Run(const Store& store, const SpaceRef& candidate, uint32_t current) const {
  if (empty()) return OkStatus();
  FIRTH_ASSIGN_OR_RETURN(const std::unique_ptr<LocalService> service, LocalService::Start(store));
  std::vector<std::string> failures;
  for (const Check& check : checks_) {
    FIRTH_ASSIGN_OR_RETURN(const CheckScore score,
                           ScoreCheck(service->client(), candidate.ToString(), check));
    // A current version that cannot be scored, as when it keeps no documents, sets no bar.
    const SpaceRef served{candidate.name, current};
    const StatusOr<CheckScore> bar = current == 0
                                         ? absl::NotFoundError("")
                                         : ScoreCheck(service->client(), served.ToString(), check);
    const std::string line = fmt::format(
        "{} of {} is {:.4f}{}", score.measure, score.set, score.value,
        bar.ok() ? fmt::format(", against {:.4f} for {}", bar->value, served.ToString()) : "");
    Console().Note(line);
    if (bar.ok() && score.value < bar->value - tolerance_) failures.push_back(line);
  }
  if (failures.empty()) return OkStatus();
  return Error(StatusCode::kFailedPrecondition, "{}", fmt::join(failures, "; "));
}

ReleaseFlags::ReleaseFlags(CLI::App& app) : checks_(app) {
  CLI::Option* stage = app.add_flag("--stage", stage_, "Store the version without serving it");
  app.add_flag("--force", force_, "Serve it even with under a third of the words or documents")
      ->excludes(stage);
}

Status ReleaseFlags::Release(const Store& store, const std::string& name, const Space& space,
                             std::optional<uint32_t> base) const {
  // A current version that cannot be read is no reason to keep a new one out.
  const SpaceRef current = store.Resolve({name}).value_or(SpaceRef{name});
  const std::string shrinkage =
      force_ || stage_ ? "" : Shrinkage(space, store.Describe(current).value_or(v1::SpaceRecord()));
  const bool staged = stage_ || !shrinkage.empty() || !checks_.empty();
  FIRTH_ASSIGN_OR_RETURN(const SpaceRef ref, store.Publish(name, space, base, staged));
  fmt::print("{}\n", ref.ToString());
  if (!shrinkage.empty()) return HeldBack(ref, shrinkage + " (--force allows that)");
  if (const Status passed = checks_.Run(store, ref, current.version); !passed.ok())
    return HeldBack(ref, MessageOf(passed));
  if (stage_)
    Console().Note(fmt::format("staged; to serve it, run: firth promote {}", ref.ToString()));
  if (stage_ || !staged) return OkStatus();
  const Status promoted = store.Promote(ref, current.version);
  return absl::IsAborted(promoted) ? HeldBack(ref, MessageOf(promoted)) : promoted;
}

std::string SourceName(const std::vector<std::string>& paths) {
  constexpr size_t kNamed = 3;
  std::vector<std::string> names;
  for (const fs::path path : std::span(paths).first(std::min(kNamed, paths.size()))) {
    const fs::path last = path.has_filename() ? path.filename() : path.parent_path().filename();
    names.push_back(path == "-" ? "standard input" : EscapeInvalidUtf8(last.string()));
  }
  if (paths.size() > kNamed) names.push_back(fmt::format("{} more", paths.size() - kNamed));
  return fmt::to_string(fmt::join(names, ", "));
}

}  // namespace firth::cli
