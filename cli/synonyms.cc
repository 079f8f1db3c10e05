#include "cli/search_flags.h"

namespace firth::cli {

Status SynonymsCommand(CLI::App& app, Parse parse) {
  Introduce(app, "synonyms", "Print synonym rules for Solr, Elasticsearch and OpenSearch",
            "firth synonyms news --rules 5000 > synonyms.txt");
  v1::SynonymsRequest request;
  AddArgument(app, request, "space", kSpaceHelp);
  AddArgument(app, request, "words", "The words to write rules for [the most frequent]")
      ->required(false);
  std::string file;
  app.add_option("--words-file", file, "More of them, one to a line")->type_name("FILE");
  size_t frequent = 10'000;
  app.add_option("--rules", frequent,
                 "Without words, how many of the most frequent get rules [10000]")
      ->check(CLI::Range(size_t{1}, kMaxWords).description(""));
  AddField(app, request, "k", "At most how many synonyms for each [5]", "-k");
  FilterFlags filter(app, *request.mutable_filter());
  app.get_option("--min-score")->description("Only cosines from this up [0.7 if unfiltered]");
  AddField(app, request, "unfiltered", "Give all near words, even numbers and opposites");
  Session session(app);
  return parse([&] {
    constexpr int kBatch = 1000;
    FIRTH_RETURN_IF_ERROR(filter.Finish());
    Texts words = request.words();
    FIRTH_RETURN_IF_ERROR(AddWords(file, words));
    if (words.empty() && file.empty()) {
      FIRTH_ASSIGN_OR_RETURN(const auto page, session.Words(request.space(), frequent));
      for (const v1::WordEntry& entry : page.words()) *words.Add() = entry.word();
      request.set_space(Pinned(page.space()));
    }
    v1::SynonymsResponse all;
    for (int first = 0; first < words.size(); first += kBatch) {
      request.mutable_words()->Assign(words.begin() + first,
                                      words.begin() + std::min(words.size(), first + kBatch));
      FIRTH_ASSIGN_OR_RETURN(const auto response, session.Call(&Stub::Synonyms, request));
      request.set_space(Pinned(response.space()));
      all.MergeFrom(response);
    }
    if (session.json) Session::PrintJson(all);
    if (!session.json && all.rules_size() > 0) fmt::print("{}\n", fmt::join(all.rules(), "\n"));
    return OkStatus();
  });
}

}  // namespace firth::cli
