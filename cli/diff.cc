#include "cli/eval/difference.h"
#include "cli/session.h"

namespace firth::cli {

namespace {

StatusOr<std::string> VersionBefore(Session& session, const std::string& space) {
  v1::DescribeSpaceRequest request;
  request.set_space(space);
  FIRTH_ASSIGN_OR_RETURN(auto reply, session.Call(&Stub::DescribeSpace, request));
  const auto own = std::ranges::lower_bound(reply.versions(), reply.space().version());
  if (own == reply.versions().begin())
    return Invalid("{} has no earlier version", Pinned(reply.space()));
  reply.mutable_space()->set_version(*std::prev(own));
  return Pinned(reply.space());
}

}  // namespace

Status DiffCommand(CLI::App& app, Parse parse) {
  Introduce(app, "diff",
            "Print the words whose neighbours changed most between two versions\nThe columns are "
            "word, share changed, neighbours lost and neighbours gained.",
            "firth diff news@1 news@2");
  v1::WordList spaces;
  DifferenceOptions options;
  AddField(app, spaces, "words",
           "The old and the new; or one, to compare with the version before it", "SPACES")
      ->required();
  app.add_option("-k", options.k, "Neighbours of each word")
      ->check(CLI::Range(1, 1000).description(""))
      ->capture_default_str();
  app.add_option("--most-frequent", options.most_frequent, "Words to compare")
      ->capture_default_str();
  app.add_option("--top", options.shown, "Words to print")->capture_default_str();
  Session session(app);
  return parse([&] {
    if (spaces.words_size() > 2) return Invalid("name one space or two");
    const std::string& newer = *spaces.words().rbegin();
    FIRTH_ASSIGN_OR_RETURN(const std::string older, spaces.words_size() == 2
                                                        ? spaces.words(0)
                                                        : VersionBefore(session, newer));
    FIRTH_ASSIGN_OR_RETURN(const Client client, session.Connect());
    FIRTH_ASSIGN_OR_RETURN(const v1::Difference difference,
                           CompareSpaces(client, older, newer, options));
    Console().Note(fmt::format(
        "{} to {}: {} words added and {} removed; {:.1f}% of the neighbours of {} words changed",
        difference.old_space(), difference.new_space(), difference.words_added(),
        difference.words_removed(), 100 * difference.mean_change(), difference.words_compared()));
    if (session.json) {
      Session::PrintJson(difference);
      return OkStatus();
    }
    for (const v1::WordChange& change : difference.changes()) {
      fmt::print("{}\t{:.2f}\t{}\t{}\n", change.word(), change.change(),
                 fmt::join(change.lost(), " "), fmt::join(change.gained(), " "));
    }
    return OkStatus();
  });
}

}  // namespace firth::cli
