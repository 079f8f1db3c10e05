#include "cli/eval/judged_queries.h"

#include <algorithm>
#include <cmath>
#include <span>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include "cli/eval/trec_topics.h"
#include "lib/records/lists.h"
#include "lib/text/numbers.h"
#include "lib/text/utf8.h"

namespace firth {
namespace {

struct CollectionFiles {
  std::vector<fs::path> queries;
  std::vector<fs::path> judgements;
};

std::string LowerCaseName(const fs::path& file, const fs::path& folder) {
  return absl::AsciiStrToLower(file.lexically_relative(folder).string());
}

// Looks in the folder, and in those of its own folders that are named as the files are.
Status FindCollectionFiles(const fs::path& folder, CollectionFiles& files) {
  std::error_code error;
  fs::recursive_directory_iterator entry(folder, fs::directory_options::follow_directory_symlink,
                                         error);
  for (; !error && entry != fs::end(entry); entry.increment(error)) {
    const std::string name = LowerCaseName(entry->path(), folder);
    const bool hidden = entry->path().filename().string().starts_with('.');
    const bool judgements = absl::StrContains(name, "qrel") || absl::StrContains(name, "judg");
    const bool queries = absl::StrContains(name, "quer") || absl::StrContains(name, "topic");
    if (hidden || !(judgements || queries) || entry.depth() > 0) entry.disable_recursion_pending();
    std::error_code unknown;
    if (!hidden && (judgements || queries) && !entry->is_directory(unknown))
      (judgements ? files.judgements : files.queries).push_back(entry->path());
  }
  return error ? SystemError(folder.string(), error.value()) : OkStatus();
}

StatusOr<fs::path> FileOfSplit(const fs::path& folder, std::vector<fs::path> files,
                               const std::string& split, const char* role, const char* examples) {
  if (files.empty())
    return Invalid("{} has no file of {}, such as {}", folder.string(), role, examples);
  if (files.size() == 1) return files[0];
  std::ranges::sort(files);
  std::vector<std::string> names;
  names.reserve(files.size());
  for (const fs::path& file : files) names.push_back(file.lexically_relative(folder).string());
  std::erase_if(files, [&](const fs::path& file) {
    return !absl::StrContains(LowerCaseName(file, folder), absl::AsciiStrToLower(split));
  });
  if (files.size() == 1) return files[0];
  return Invalid("{} has several files of {} ({}): give --split a part of one's name",
                 folder.string(), role, fmt::join(names, ", "));
}

const ColumnNames& QueryIdNames() {
  static const ColumnNames names = {"query_id", "query-id", "qid",  "_id",
                                    "id",       "topic_id", "topic"};
  return names;
}

StatusOr<std::map<std::string, Grades>> ReadJudgements(const fs::path& path) {
  std::map<std::string, Grades> judgements;
  size_t rows = 0;
  const auto add = [&](std::span<const std::string> cells, const std::string& place) {
    ++rows;
    const std::string& document = cells[cells.size() - 2];
    const std::optional<double> grade = ParseNumber<double>(cells.back());
    if (!grade || *grade != std::round(*grade) || std::abs(*grade) > 1e6)
      return Invalid("{}: the grade {} is not a whole number", place, Quoted(cells.back()));
    const int earlier = judgements[cells[0]].emplace(document, *grade).first->second;
    if (earlier == *grade) return OkStatus();
    return Invalid("{}: document {} already has the grade {} for query {}", place, Quoted(document),
                   earlier, Quoted(cells[0]));
  };
  ColumnNames query = QueryIdNames();
  query.emplace_back("query");
  std::vector<ColumnNames> columns = {
      query,
      {"document_id", "corpus-id", "corpus_id", "doc_id", "docid", "docno", "document", "doc"},
      {"grade", "score", "relevance", "rel", "label"}};
  Status status = ReadColumns(path, columns, add);
  if (!status.ok() && rows == 0) {
    // TREC's files have a second column, which means nothing.
    columns.insert(columns.begin() + 1, {"iteration"});
    const Status as_trec = ReadColumns(path, columns, add);
    if (rows > 0) status = as_trec;
  }
  FIRTH_RETURN_IF_ERROR(status);
  return judgements;
}

StatusOr<std::map<std::string, std::string>> ReadQueryTexts(const fs::path& path) {
  std::map<std::string, std::string> texts;
  const auto add = [&](std::span<const std::string> cells, const std::string& place) {
    if (texts.emplace(cells[0], cells[1]).first->second == cells[1]) return OkStatus();
    return Invalid("{}: another query already has the id {}", place, Quoted(cells[0]));
  };
  FIRTH_ASSIGN_OR_RETURN(const bool topics, ReadTrecTopics(path, add));
  if (!topics)
    FIRTH_RETURN_IF_ERROR(ReadColumns(path, {QueryIdNames(), {"text", "query", "title"}}, add));
  return texts;
}

}  // namespace

StatusOr<JudgedQueries> ReadJudgedQueries(const fs::path& folder, const std::string& split) {
  CollectionFiles files;
  FIRTH_RETURN_IF_ERROR(FindCollectionFiles(folder, files));
  FIRTH_ASSIGN_OR_RETURN(const fs::path queries,
                         FileOfSplit(folder, files.queries, split, "queries",
                                     "queries.tsv, queries.jsonl or topics.txt"));
  FIRTH_ASSIGN_OR_RETURN(
      const fs::path judgements,
      FileOfSplit(folder, files.judgements, split, "judgements", "qrels.txt or qrels/test.tsv"));
  FIRTH_ASSIGN_OR_RETURN(const auto texts, ReadQueryTexts(queries));
  FIRTH_ASSIGN_OR_RETURN(auto grades, ReadJudgements(judgements));
  JudgedQueries judged{.name =
                           (fs::absolute(folder) / "").lexically_normal().parent_path().filename()};
  for (auto& [id, its_grades] : grades) {
    const auto text = texts.find(id);
    if (text != texts.end()) judged.queries.push_back({id, text->second, std::move(its_grades)});
  }
  judged.without_text = grades.size() - judged.queries.size();
  if (judged.queries.empty())
    return Invalid("no query of {} has judgements in {}", queries.string(), judgements.string());
  return judged;
}

}  // namespace firth
