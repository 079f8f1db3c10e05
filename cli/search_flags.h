#pragma once

#include "cli/session.h"
#include "lib/text/utf8.h"

namespace firth::cli {

class FilterFlags {
 public:
  FilterFlags(CLI::App& app, v1::Filter& filter) : filter_(filter) {
    AddField(app, filter, "most_frequent", "Only among the N most frequent words");
    AddField(app, filter, "min_score", "Only scores from this up");
    AddField(app, filter, "max_score", "Only scores up to this");
    AddField(app, filter, "exclude", "Leave out this word; may be repeated");
    AddField(app, among_, "words", "Only this word; may be repeated", "--among");
    app.add_option("--among-file", among_file_, "Only the words of this file, one to a line")
        ->type_name("FILE");
    app.add_option("--exclude-file", exclude_file_, "Leave out the words of this file")
        ->type_name("FILE");
  }
  FilterFlags(const FilterFlags&) = delete;

  // Reads the files into the filter.
  Status Finish() {
    FIRTH_RETURN_IF_ERROR(AddWords(among_file_, *among_.mutable_words()));
    if (among_.words_size() > 0 || !among_file_.empty()) *filter_.mutable_among() = among_;
    return AddWords(exclude_file_, *filter_.mutable_exclude());
  }

  static void MentionUnknown(const Texts& words) {
    for (const std::string& word : words) Console().Note(Quoted(word) + " is not in the space");
  }

 private:
  v1::Filter& filter_;
  v1::WordList among_;
  std::string among_file_;
  std::string exclude_file_;
};

// The flags and the output that `neighbors` and `analogy` share.
template <typename Request>
class SearchFlags {
 public:
  SearchFlags(CLI::App& app, Request& request)
      : request_(request), filter_(app, *request.mutable_filter()) {
    k_ = AddField(app, request, "k", "How many [10]", "-k");
    AddField(app, request, "metric", kMetricHelp);
    AddField(app, request, "recall",
             "Allow an approximate search that finds this share of the true answers");
  }

  template <typename Response>
  Status Show(Session& session, Client::Method<Request, Response> method) {
    if (*k_ && request_.k() == 0) return Invalid("-k must be at least 1");
    FIRTH_RETURN_IF_ERROR(filter_.Finish());
    return session.Show(method, request_, [](const Response& response) {
      FilterFlags::MentionUnknown(response.unknown_words());
      if (response.approximate()) Console().Note("these answers are approximate");
      PrintScoredWords(response.neighbors());
    });
  }

 private:
  Request& request_;
  FilterFlags filter_;
  const CLI::Option* k_;
};

}  // namespace firth::cli
