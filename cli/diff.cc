#include "cli/eval/difference.h"
#include "cli/session.h"

namespace firth::cli {

namespace {

StatusOr<std::string> VersionBefore(Session& session, const std::string& space) {
  v1::DescribeSpaceRequest request;
  request.set_space(space);
  FIRTH_ASSIGN_OR_RETURN(auto reply, session.Call(&Stub::DescribeSpace, request));
  if (reply.predecessor() == 0)
    return Invalid("{} has no earlier version that was served", Pinned(reply.space()));
  reply.mutable_space()->set_version(reply.predecessor());
  return Pinned(reply.space());
}

void Summarize(const v1::Difference& difference) {
  Console().Note(fmt::format(
      "{} to {}: {} words added and {} removed; {} of {} words moved by more than retraining moves "
      "them",
      difference.old_space(), difference.new_space(), difference.words_added(),
      difference.words_removed(), difference.words_moved(), difference.words_compared()));
  if (!difference.added().empty())
    Console().Note(fmt::format("added: {}", fmt::join(difference.added(), " ")));
  if (!difference.removed().empty())
    Console().Note(fmt::format("removed: {}", fmt::join(difference.removed(), " ")));
  if (difference.queries_compared() == 0) return;
  Console().Note(fmt::format("{:.1f}% of the results of {} queries changed",
                             100 * difference.mean_query_change(), difference.queries_compared()));
}

void PrintChange(const std::string& name, const v1::WordChange& change) {
  fmt::print("{}\t{:.2f}\t{}\t{}\n", AsCell(name), change.change(),
             AsCell(fmt::to_string(fmt::join(change.lost(), " "))),
             AsCell(fmt::to_string(fmt::join(change.gained(), " "))));
}

}  // namespace

Status DiffCommand(CLI::App& app, Parse parse) {
  Introduce(
      app, "diff",
      "Print the words whose meaning moved between two versions\nThe columns are word, share "
      "of its neighbours changed, those lost and those gained. For search spaces, the queries "
      "whose results changed most follow.",
      "firth diff news@1 news@2");
  v1::WordList spaces;
  DifferenceOptions options;
  AddField(app, spaces, "words",
           "The old and the new; or one, to compare with the version served before it", "SPACES")
      ->required();
  app.add_option("-k", options.k, "Neighbours of each word")
      ->check(CLI::Range(1, 1000).description(""))
      ->capture_default_str();
  app.add_option("--most-frequent", options.most_frequent, "Words to compare")
      ->capture_default_str();
  app.add_option("--top", options.shown, "Words to print")->capture_default_str();
  std::string queries_file;
  app.add_option("--queries", queries_file, "One to a line [500 of the space's words]")
      ->type_name("FILE");
  Session session(app);
  return parse([&] {
    if (spaces.words_size() > 2) return Invalid("name one space or two");
    const std::string& newer = *spaces.words().rbegin();
    FIRTH_ASSIGN_OR_RETURN(const std::string older, spaces.words_size() == 2
                                                        ? spaces.words(0)
                                                        : VersionBefore(session, newer));
    Texts queries;
    FIRTH_RETURN_IF_ERROR(AddLines(queries_file, queries));
    options.queries.assign(queries.begin(), queries.end());
    FIRTH_ASSIGN_OR_RETURN(const Client client, session.Connect());
    FIRTH_ASSIGN_OR_RETURN(const v1::Difference difference,
                           CompareSpaces(client, older, newer, options));
    Summarize(difference);
    if (session.json) {
      Session::PrintJson(difference);
      return OkStatus();
    }
    for (const v1::WordChange& change : difference.changes()) PrintChange(change.word(), change);
    for (const v1::WordChange& change : difference.query_changes())
      PrintChange("query: " + change.word(), change);
    return OkStatus();
  });
}

}  // namespace firth::cli
