#include "cli/session.h"

namespace firth::cli {

namespace {

void AddWordsOf(const std::string& text, google::protobuf::RepeatedPtrField<std::string>& words) {
  std::istringstream stream(text);
  for (std::string word; stream >> word;) *words.Add() = word;
}

}  // namespace

Status SimilarityCommand(CLI::App& app, Parse parse) {
  Introduce(app, "similarity", "Print the score of two words, or of two sets",
            "firth similarity news river stream");
  v1::SimilarityRequest request;
  AddArgument(app, request, "space", kSpaceHelp);
  AddArgument(app, request, "a", "A word");
  AddArgument(app, request, "b", "Another");
  AddField(app, request, "metric", kMetricHelp);
  bool sets = false;
  app.add_flag("--sets", sets, "A and B are words with spaces between them; compare their means");
  Session session(app);
  return parse([&] {
    const auto print = [](const auto& response) { fmt::print("{:.6f}\n", response.score()); };
    if (!sets) return session.Show(&Stub::Similarity, request, print);
    v1::SetSimilarityRequest set_request;
    set_request.set_space(request.space());
    set_request.set_metric(request.metric());
    AddWordsOf(request.a(), *set_request.mutable_a());
    AddWordsOf(request.b(), *set_request.mutable_b());
    return session.Show(&Stub::SetSimilarity, set_request, print);
  });
}

}  // namespace firth::cli
