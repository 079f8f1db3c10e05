// Keyword scores, filters, pages and updates on random collections, against plain references.
#include <cmath>
#include <map>
#include <set>

#include "lib/search/collection.h"
#include "tests/search/searching.h"
#include "trainer/search/update.h"

namespace firth {
namespace {

struct Item {
  std::string text;
  uint32_t price;
};
using Items = std::map<std::string, Item>;

// Lucene's BM25, by its definition.
std::map<std::string, double> PlainBm25(const Items& items, const std::string& query) {
  std::map<std::string, std::vector<std::string>> words;
  double total = 0;
  for (const auto& [id, item] : items) {
    std::erase(words[id] = Split(item.text, ' '), "");
    total += words[id].size();
  }
  std::map<std::string, double> scores;
  for (const std::string& word : Split(query, ' ')) {
    const double df = std::ranges::count_if(
        words, [&](const auto& entry) { return std::ranges::count(entry.second, word) > 0; });
    for (const auto& [id, text] : words) {
      const double tf = std::ranges::count(text, word);
      if (tf == 0) continue;
      scores[id] += std::log(1 + (items.size() - df + 0.5) / (df + 0.5)) * 2.2 * tf /
                    (tf + 1.2 * (0.25 + 0.75 * text.size() * items.size() / total));
    }
  }
  return scores;
}

class Reference : public SearchSpaceTest {
 protected:
  Item RandomItem() {
    return {MadeUpText(random_, random_.Below(16), 3 + random_.Below(20)), random_.Below(50)};
  }

  Space TrainOnItems(size_t count) {
    std::string docs;
    for (size_t i = 0; i < count; ++i) {
      const Item& item = items_[std::to_string(i)] = RandomItem();
      docs +=
          JsonLine(std::to_string(i), "", item.text, fmt::format(R"(, "price": {})", item.price));
    }
    return Ok(TrainOn(docs, {"price"}, "language: 'none' max_words: 600"));
  }

  // One word that any topic has, and then the topic's own.
  std::string RandomQuery() { return MadeUpText(random_, random_.Below(16), 3); }

  Random random_{7};
  Items items_;
};

TEST_F(Reference, KeywordsAloneAreBm25InBothKindsOfSpace) {
  Serve(TrainOnItems(300));
  v1::TrainingOptions counted;
  ASSERT_TRUE(google::protobuf::TextFormat::ParseFromString(
      "model: MODEL_COUNT matrix: MATRIX_KIND_TERM_DOCUMENT weighting: WEIGHTING_BM25 min_count: 1",
      &counted));
  Publish(Ok(Train({.paths = {folder_ / "docs.jsonl"}}, Ok(CompleteOptions(counted)),
                   {reporter_, folder_})),
          "counted");
  Serve();
  for (int round = 0; round < 10; ++round) {
    const std::string query = RandomQuery();
    const std::map<std::string, double> expected = PlainBm25(items_, query);
    for (const char* how : {"mode: SEARCH_MODE_KEYWORDS verbatim: true", "space: 'counted'"}) {
      const auto response = Search(fmt::format("text: '{}' k: 300 {}", query, how));
      ASSERT_EQ(response.documents_size(), expected.size()) << how;
      for (const auto& document : response.documents())
        ASSERT_NEAR(document.score(), expected.at(document.id()), 2e-3) << how;
    }
  }
}

TEST_F(Reference, PagesJoinUpAndFiltersLeaveOutNothing) {
  Serve(TrainOnItems(600));
  for (int round = 0; round < 5; ++round) {
    const uint32_t least = random_.Below(25);
    const std::string request = fmt::format(
        "text: '{}' min_score: -1e9 where {{ field: 'price' min {{ number_value: {} }} below {{ "
        "number_value: 45 }} }}",
        RandomQuery(), least);
    Ids paged;
    double last_score = HUGE_VAL;
    uint32_t offset = 0;
    do {
      const auto page = Search(fmt::format("{} k: 37 offset: {}", request, offset));
      for (const auto& document : page.documents()) {
        ASSERT_LE(document.score(), std::exchange(last_score, document.score()));
        paged.push_back(document.id());
      }
      offset = page.next_offset();
    } while (offset > 0);
    EXPECT_EQ(paged, Found(request + " k: 600"));
    Ids expected;
    for (const auto& [id, item] : items_) {
      if (item.price >= least && item.price < 45) expected.push_back(id);
    }
    std::ranges::sort(paged);
    EXPECT_EQ(paged, expected);
  }
}

TEST_F(Reference, TheIndexOfALargeCollectionAgreesWithTheExhaustiveSearch) {
  Serve(TrainOnItems(31'000));
  size_t agreed = 0;
  constexpr size_t kRounds = 20;
  for (size_t round = 0; round < kRounds; ++round) {
    const std::string request =
        fmt::format("text: '{}' {}", RandomQuery(),
                    round % 2 == 0 ? "" : "where { field: 'price' equals { number_value: 7 } }");
    const Ids exact = Found(request + " exhaustive: true");
    for (const std::string& id : Found(request)) agreed += std::ranges::count(exact, id);
  }
  EXPECT_GE(agreed, 0.95 * 10 * kRounds);
}

TEST_F(Reference, AnyRunOfUpdatesLeavesJustTheLatestDocuments) {
  Space space = TrainOnItems(200);
  for (int round = 0; round < 150; ++round) {
    std::vector<std::string> deleted = {std::to_string(random_.Below(300))};
    items_.erase(deleted[0]);
    DocumentTable::Builder changed;
    for (uint32_t count = random_.Below(4); count > 0; --count) {
      const std::string id = std::to_string(random_.Below(300));
      // A word that training never saw.
      (items_[id] = RandomItem()).text += "walrus";
      changed.Add({.id = id, .body = items_[id].text});
    }
    Ok(UpdateDocuments(std::move(changed).Finish(), deleted, 1, space));
    ASSERT_EQ(space.record.searchable_documents(), items_.size());
    ASSERT_LE(space.record.search().segments_size(), 9);
  }
  Serve(space);
  for (const std::string& query : {std::string("walrus"), RandomQuery(), RandomQuery()}) {
    Ids found =
        Found(fmt::format("text: '{}' k: 300 mode: SEARCH_MODE_KEYWORDS verbatim: true", query));
    std::ranges::sort(found);
    Ids expected;
    for (const auto& [id, score] : PlainBm25(items_, query)) expected.push_back(id);
    EXPECT_EQ(found, expected);
  }
  const auto listed = Ok(Ask(&Stub::ListDocuments, "page_size: 1000"));
  ASSERT_EQ(listed.documents_size(), items_.size());
  for (const auto& document : listed.documents()) EXPECT_TRUE(items_.contains(document.id()));
}

}  // namespace
}  // namespace firth
