#include "cli/conditions.h"
#include "cli/session.h"

namespace firth::cli {
namespace {

std::string CellOf(const google::protobuf::Value& value) {
  if (value.has_string_value()) return AsCell(value.string_value());
  return value.kind_case() == google::protobuf::Value::KIND_NOT_SET ? "" : ToJson(value);
}

// ID, SCORE, the kept fields in their order, the parts of the score, and the snippet.
void PrintDocuments(const v1::SearchDocumentsResponse& response, const Texts& kept, bool snippets,
                    const std::string& lead) {
  if (!response.corrected_text().empty())
    Console().Note(fmt::format("searching for {}", AsCell(response.corrected_text())));
  for (const v1::ScoredDocument& document : response.documents()) {
    std::string line = fmt::format("{}{}\t{:.6f}", lead, AsCell(document.id()), document.score());
    const auto& fields = document.fields().fields();
    for (const std::string& name : kept)
      line.append("\t").append(fields.contains(name) ? CellOf(fields.at(name)) : "");
    if (document.has_parts()) {
      const v1::ScoreParts& parts = document.parts();
      line += fmt::format("\tkeywords={:.3f} meaning={:.3f} feedback={:.3f} title={:.3f}",
                          parts.keywords(), parts.meaning(), parts.feedback(), parts.title());
    }
    fmt::print("{}{}\n", line, snippets ? "\t" + AsCell(document.snippet()) : "");
  }
}

// Each result's line starts with its query's number, from 1.
Status SearchEach(Session& session, v1::SearchDocumentsRequest request, const Texts& queries,
                  const Texts& kept, bool snippets) {
  constexpr int kQueriesPerCall = 100;
  for (int first = 0; first < queries.size(); first += kQueriesPerCall) {
    v1::BatchSearchDocumentsRequest batch;
    batch.set_space(request.space());
    for (int i = first; i < std::min(first + kQueriesPerCall, queries.size()); ++i) {
      request.set_text(queries[i]);
      *batch.add_requests() = request;
    }
    FIRTH_ASSIGN_OR_RETURN(const auto reply, session.Call(&Stub::BatchSearchDocuments, batch));
    int number = first;
    for (const auto& result : reply.results()) {
      FIRTH_RETURN_IF_ERROR(At(fmt::format("query {}", ++number), StatusOf(result.error())));
      session.json ? Session::PrintJson(result.response())
                   : PrintDocuments(result.response(), kept, snippets, fmt::format("{}\t", number));
    }
  }
  return OkStatus();
}

}  // namespace

Status SearchCommand(CLI::App& app, Parse parse) {
  Introduce(app, "search", "Print the documents that best suit a query, with their kept fields",
            "firth search shop 'red running shoes' -k 5 --where 'price<100'");
  v1::SearchDocumentsRequest request;
  AddArgument(app, request, "space", kSpaceHelp);
  CLI::Option* text = AddArgument(app, request, "text", "The query")->required(false);
  CLI::Option* like =
      AddField(app, request, "document", "Find documents like the one with this id", "--like")
          ->excludes(text);
  std::string file;
  app.add_option("--file", file, "Search for each line; results start with its number")
      ->excludes(text)
      ->excludes(like);
  AddField(app, request, "k", "At most how many [10]", "-k");
  AddField(app, request, "offset", "Skip this many of the best");
  AddField(app, request, "min_score", "Only scores from this up [above 0]");
  std::vector<std::string> where;
  app.add_option("--where", where, "Such as brand=acme, 'size in 9,10' or 'price<=80'; repeatable")
      ->type_name("EXPR")
      ->allow_extra_args(false);
  AddField(app, request, "mode", "Rank by one kind of evidence alone [both]");
  bool snippets = false;
  app.add_flag("--snippets", snippets, "Add the part of each text that matches best");
  AddField(app, request, "explain", "Add the parts of each score");
  AddField(app, request, "verbatim", "Correct no spelling");
  AddField(app, request, "exhaustive", "Compare every document's vector, in a large space too");
  Session session(app);
  return parse([&]() -> Status {
    for (const std::string& expression : where)
      FIRTH_RETURN_IF_ERROR(AddConditions(expression, *request.mutable_where()));
    v1::DescribeSpaceRequest about;
    about.set_space(request.space());
    FIRTH_ASSIGN_OR_RETURN(const auto space, session.Call(&Stub::DescribeSpace, about));
    request.set_space(Pinned(space.space()));
    const Texts& kept = space.record().search().kept_fields();
    if (file.empty()) {
      return session.Show(&Stub::SearchDocuments, request, [&](const auto& response) {
        PrintDocuments(response, kept, snippets, "");
      });
    }
    Texts queries;
    FIRTH_RETURN_IF_ERROR(AddLines(file, queries));
    return SearchEach(session, request, queries, kept, snippets);
  });
}

}  // namespace firth::cli
