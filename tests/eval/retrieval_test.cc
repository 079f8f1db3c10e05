#include "cli/eval/retrieval.h"

#include <cmath>

#include "lib/base/random.h"
#include "tests/support/support.h"

namespace firth {
namespace {

// By the definitions, with a document's rank found by counting those that go before it.
RankingMeasures PlainMeasures(const std::vector<RankedDocument>& ranking, const Grades& grades) {
  double gain = 0;
  double ideal = 0;
  double relevant = 0;
  RankingMeasures measures;
  for (const auto& judged : grades) {
    const auto& [id, grade] = judged;
    if (grade < 1) continue;
    ++relevant;
    const double best_rank =
        1 + std::ranges::count_if(grades, [&](const auto& other) {
          return std::pair(other.second, other.first) > std::pair(judged.second, judged.first);
        });
    if (best_rank <= 10) ideal += grade / std::log2(1 + best_rank);
    const auto found = std::ranges::find(ranking, id, &RankedDocument::id);
    if (found == ranking.end()) continue;
    const double rank = 1 + std::ranges::count_if(ranking, [&](const RankedDocument& other) {
                          return other.score > found->score ||
                                 (other.score == found->score && other.id > found->id);
                        });
    if (rank <= 10) gain += grade / std::log2(1 + rank);
    measures.recall += rank <= 100;
    measures.reciprocal_rank = std::max(measures.reciprocal_rank, 1 / rank);
  }
  if (relevant == 0) return {};
  return {gain / ideal, measures.recall / relevant, measures.reciprocal_rank};
}

TEST(Ranking, MeasuresAgreeWithTheirDefinitions) {
  Random random(1);
  for (int trial = 0; trial < 300; ++trial) {
    std::vector<RankedDocument> ranking;
    Grades grades;
    for (size_t document = random.Below(200); document > 0; --document) {
      const std::string id = std::to_string(document);
      if (random.Below(5) > 0) ranking.push_back({id, static_cast<float>(random.Below(20))});
      if (random.Below(5) == 0) grades[id] = static_cast<int>(random.Below(5)) - 1;
    }
    const RankingMeasures measures = MeasureRanking(ranking, grades);
    const RankingMeasures plain = PlainMeasures(ranking, grades);
    EXPECT_NEAR(measures.ndcg, plain.ndcg, 1e-12);
    EXPECT_DOUBLE_EQ(measures.recall, plain.recall);
    EXPECT_DOUBLE_EQ(measures.reciprocal_rank, plain.reciprocal_rank);
  }
}

TEST(Ranking, AQueryThatFindsNothingCountsAsZero) {
  const JudgedQueries judged{.queries = {{"1", "a", {{"d", 1}}}, {"2", "b", {{"d", 1}}}}};
  const std::vector<RankedDocument> found = {{"e", 2}, {"d", 1}};
  const RetrievalRun run{"s@1", {found, std::nullopt}, Rankings{found, found}};
  const v1::Score mrr = ScoreRun(run, judged)[2];
  EXPECT_EQ(mrr.value(), 0.25);
  EXPECT_EQ(mrr.keywords_value(), 0.5);
  EXPECT_EQ(mrr.skipped(), 1);
  EXPECT_EQ(Ok(TrecRunText(run, judged)), "1 Q0 e 1 2 s@1\n1 Q0 d 2 1 s@1\n");
  EXPECT_OK(CheckDocumentIds(run, judged));
  const std::vector<RankedDocument> by_line = {{"corpus.jsonl:1", 1}};
  EXPECT_THAT(ErrorOf(CheckDocumentIds({"s@1", {by_line}}, judged)), HasSubstr("--id-field"));
}

class Collections : public FolderTest {
 protected:
  using Files = std::map<std::string, std::string>;

  // What was read, on one line, or the error.
  std::string Read(const Files& files, const std::string& split = "test") {
    const fs::path name = std::to_string(++folders_);
    for (const auto& [file, contents] : files) {
      fs::create_directories((folder_ / name / file).parent_path());
      Write(name / file, contents);
    }
    const StatusOr<JudgedQueries> judged = ReadJudgedQueries(folder_ / name, split);
    if (!judged.ok()) return ErrorOf(judged);
    std::string text;
    for (const JudgedQuery& query : judged->queries)
      text += fmt::format("{} '{}' {};", query.id, query.text, query.grades);
    return text;
  }

  const std::string expected_ = R"(51 'salt & pepper, ground' {"a": 2, "b": 0};7 'tea' {"a": 1};)";
  const std::string queries_ = "51\tsalt & pepper, ground\n7\ttea\n8\tnot judged\n";
  const std::string qrels_ = "51 0 a 2\n51 0 b 0\n7 0 a 1\n";
  int folders_ = 0;
};

TEST_F(Collections, EveryLayoutGivesTheSame) {
  EXPECT_EQ(Read({{"queries.tsv", queries_}, {"qrels.txt", qrels_}, {"docs.jsonl", ""}}),
            expected_);
  const std::string header = "query-id\tcorpus-id\tscore\n";
  const Files beir = {
      {"queries.jsonl", R"({"_id": "51", "text": "salt & pepper, ground", "metadata": {}})"
                        "\n"
                        R"({"_id": 7, "text": "tea"})"},
      {"qrels/test.tsv", header + "51\ta\t2\n51\tb\t0\n7\ta\t1\n"},
      {"qrels/train.tsv", header + "7\tc\t1\n"}};
  EXPECT_EQ(Read(beir), expected_);
  EXPECT_EQ(Read(beir, "train"), R"(7 'tea' {"c": 1};)");
  EXPECT_THAT(Read(beir, "dev"), HasSubstr("qrels/test.tsv, qrels/train.tsv"));
  for (const char* topics :
       {"<top>\n<num> Number: 051\n<title> Topic: salt & pepper,\nground\n\n<desc> Description:\n"
        "More.\n</top>\n<TOP><NUM>7</NUM><TITLE>\ntea\n</TITLE></TOP>\n",
        "<?xml version='1.0'?>\n<topics><topic number=\"51\"><query>salt &amp; pepper, ground"
        "</query><question>More</question></topic><topic type='a' number='7'><query>tea</query>"
        "</topic></topics>"})
    EXPECT_EQ(Read({{"topics.51-100", topics}, {"qrels.trec", qrels_}}), expected_);
  for (const char* qrels : {"51\tQ0\ta\t2\r\n51\tQ0\tb\t0\r\n7\tQ0\ta\t1\r\n",
                            "51  0 a  2\n51  0 b  0\n 7  0 a  1\n7 0 a 1\n",
                            "doc_id,query_id,relevance\na,51,2.0\nb,51,0\na,7,1\n"})
    EXPECT_EQ(Read({{"queries.tsv", queries_}, {"judgements", qrels}}), expected_) << qrels;
}

TEST_F(Collections, ErrorsNameTheirCause) {
  const auto with = [&](const std::string& qrels) {
    return Read({{"queries.tsv", queries_}, {"qrels.txt", qrels}});
  };
  EXPECT_THAT(with(qrels_ + "7 0 b high\n"), HasSubstr("qrels.txt:4: the grade 'high'"));
  EXPECT_THAT(with(qrels_ + "7 0 b\n"), HasSubstr("qrels.txt:4: the row has no grade"));
  EXPECT_THAT(with(qrels_ + "7 0 a 2\n"), HasSubstr("already has the grade 1"));
  EXPECT_THAT(with("q7 0 a 1\n"), HasSubstr("no query of"));
  EXPECT_THAT(Read({{"qrels.txt", qrels_}}), HasSubstr("no file of queries"));
  EXPECT_THAT(Read({{"queries.tsv", queries_ + "7\tcoffee\n"}, {"qrels.txt", qrels_}}),
              HasSubstr("queries.tsv:4: another query"));
}

}  // namespace
}  // namespace firth
