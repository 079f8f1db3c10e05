#include <cmath>
#include <queue>
#include <set>

#include "lib/store/store.h"
#include "lib/text/subwords.h"
#include "tests/trainer/training.h"
#include "trainer/epochs/epochs.h"
#include "trainer/predict/alias_table.h"
#include "trainer/predict/huffman_tree.h"
#include "trainer/predict/ngram_table.h"
#include "trainer/predict/objective.h"

namespace firth {
namespace {

using Prediction = TrainingTest;

constexpr std::array kObjectives = {"OBJECTIVE_NEGATIVE", "OBJECTIVE_COMBINED",
                                    "OBJECTIVE_HIERARCHICAL", "OBJECTIVE_SOFTMAX"};

TEST_F(Prediction, TheAliasTableDrawsInProportion) {
  const std::vector<double> weights = {50, 0, 1, 9, 25, 15};
  const AliasTable table(weights);
  Random random(1);
  std::vector<double> drawn(weights.size());
  std::vector<uint32_t> indexes(1'000'000);
  table.Draw(random, indexes);
  for (const uint32_t index : indexes) drawn[index] += 1e-4;
  EXPECT_THAT(drawn, testing::Pointwise(testing::DoubleNear(0.2), weights));
  EXPECT_EQ(drawn[1], 0);
}

TEST_F(Prediction, TheTreeIsAsShortAsHuffmans) {
  Random random(1);
  for (size_t words = 2; words < 60; ++words) {
    std::vector<uint64_t> counts(words);
    std::ranges::generate(counts, [&] { return uint64_t{1 + random.Below(20)} << 30; });
    std::ranges::sort(counts, std::greater());
    std::priority_queue<uint64_t, std::vector<uint64_t>, std::greater<>> heap(counts.begin(),
                                                                              counts.end());
    uint64_t expected = 0;
    for (; heap.size() > 1; heap.pop()) {
      const uint64_t least = heap.top();
      heap.pop();
      expected += least + heap.top();
      heap.push(least + heap.top());
    }
    uint64_t length = 0;
    const HuffmanTree tree(counts);
    for (size_t word = 0; word < words; ++word) length += counts[word] * tree.PathOf(word).size();
    ASSERT_EQ(length, expected);
  }
}

// A step of rate 0 gives the loss alone.
struct ObjectiveRig {
  explicit ObjectiveRig(const v1::TrainingOptions& options, size_t threads = 1)
      : objective(MakeObjective(options, counts, threads, outputs)) {
    Randomize(inputs, 1.5F, 1, 1);
    Randomize(outputs, 1.5F, 2, 1);
  }

  double Step(WordId word, size_t window, float rate) {
    Random random(3);
    objective->Prepare({&word, 1}, random);
    const std::array rows = {inputs.data(0), inputs.data(1)};
    return objective->Step(0, std::span(rows).first(window), rate, inputs.data());
  }

  std::vector<uint64_t> counts = {90, 40, 20, 9, 8, 5, 3, 2, 1};
  Matrix inputs{2, 5};
  Matrix outputs;
  std::unique_ptr<Objective> objective;
};

TEST_F(Prediction, EachObjectiveStepsDownItsNumericalGradient) {
  constexpr float kRate = 1e-3F;
  constexpr float kNudge = 1e-2F;
  for (const char* name : kObjectives) {
    const v1::TrainingOptions options =
        Ok(OptionsFrom(fmt::format("model: MODEL_SKIPGRAM dim: 5 objective: {}", name)));
    ObjectiveRig stepped(options);
    stepped.Step(7, 2, kRate);
    ObjectiveRig rig(options);
    for (const auto& [before, after] :
         {std::pair{&rig.inputs, &stepped.inputs}, {&rig.outputs, &stepped.outputs}}) {
      for (size_t i = 0; i < before->rows() * 5; ++i) {
        float& value = (*before)[i / 5][i % 5];
        const float original = std::exchange(value, value + kNudge);
        const double above = rig.Step(7, 2, 0);
        value = original - kNudge;
        const double below = rig.Step(7, 2, 0);
        value = original;
        ASSERT_NEAR((original - (*after)[i / 5][i % 5]) / kRate, (above - below) / (2 * kNudge),
                    4e-3)
            << name;
      }
    }
  }
}

TEST_F(Prediction, AThreadHandsItsStepsOnTheTreeBackAtTheEnd) {
  for (const char* name : std::span(kObjectives).subspan(1, 2)) {
    const v1::TrainingOptions options =
        Ok(OptionsFrom(fmt::format("model: MODEL_CBOW dim: 5 objective: {}", name)));
    ObjectiveRig alone(options);
    ObjectiveRig one_of_two(options, 2);
    EXPECT_FLOAT_EQ(one_of_two.Step(7, 1, 0.1F), alone.Step(7, 1, 0.1F));
    const size_t root = alone.outputs.rows() - alone.counts.size();
    EXPECT_EQ(one_of_two.outputs[root][0], ObjectiveRig(options).outputs[root][0]);
    one_of_two.objective->Finish();
    // One step is far from settling a row, so nearly all of it counts.
    for (size_t row = 0; row < alone.outputs.rows(); ++row)
      EXPECT_THAT(one_of_two.outputs[row],
                  testing::Pointwise(testing::FloatNear(1e-3), alone.outputs[row]));
  }
}

TEST_F(Prediction, BothSoftmaxesSumToOne) {
  for (const char* name : std::span(kObjectives).last(2)) {
    ObjectiveRig rig(Ok(OptionsFrom(fmt::format("model: MODEL_CBOW dim: 5 objective: {}", name))));
    double total = 0;
    for (WordId word = 0; word < rig.counts.size(); ++word)
      total += std::exp(-rig.Step(word, 1, 0));
    EXPECT_NEAR(total, 1, 1e-5) << name;
  }
}

TEST_F(Prediction, EachModelLearnsTopics) {
  training_.threads = 2;
  for (const char* model : {"MODEL_SKIPGRAM", "MODEL_CBOW"}) {
    for (const char* objective : kObjectives) {
      const Space space = Ok(TrainOn(
          TopicText(1000, 1),
          fmt::format("model: {} objective: {} dim: 19 sample: 0 epochs: 3", model, objective)));
      EXPECT_EQ(TopicAccuracy(space), 1) << model << objective;
      EXPECT_LT(space.record.epoch_losses(2), space.record.epoch_losses(0));
    }
  }
}

// "left" always comes before a noun and "right" after one, so only order tells them apart.
TEST_F(Prediction, PositionWeightsLearnWordOrder) {
  Random random(1);
  std::string text;
  for (int line = 0; line < 20'000; ++line)
    text += fmt::format(fmt::runtime(line % 2 == 0 ? "left{} noun{}\n" : "noun{1} right{0}\n"),
                        random.Below(2), random.Below(8));
  const auto likeness = [&](const std::string& options) {
    const Space space =
        Ok(TrainOn(text, "model: MODEL_CBOW dim: 16 sample: 0 window: 1" + options));
    const auto target = [&](const char* word) {
      const std::span<const float> row =
          space.outputs[space.vocabulary.words.Find(word).value_or(0)];
      return std::vector(row.begin(), row.end());
    };
    return std::pair{PlainScore(target("left0"), target("left1"), v1::METRIC_COSINE),
                     PlainScore(target("left0"), target("right0"), v1::METRIC_COSINE)};
  };
  EXPECT_GT(likeness("").second, 0.9);
  const auto [same_side, other_side] = likeness(" position_weights: true");
  EXPECT_GT(same_side, 0.9);
  EXPECT_LT(other_side, 0.7);
}

TEST_F(Prediction, NgramRowsAreTheWordsBucketsMostUsedFirst) {
  Vocabulary vocabulary;
  for (const char* word : {"where", "here", "größe", "i"})
    vocabulary.Add(word, 9 - vocabulary.size());
  v1::Subwords subwords;
  subwords.set_min_length(4);
  subwords.set_max_length(5);
  subwords.set_buckets(30);
  const NgramTable table(vocabulary, subwords);
  std::vector<uint64_t> uses(table.buckets().size());
  for (WordId word = 0; word < vocabulary.size(); ++word) {
    std::vector<uint32_t> buckets;
    for (const uint32_t row : table.RowsOf(word)) {
      buckets.push_back(table.buckets()[row]);
      uses[row] += vocabulary.counts[word] + 1;
    }
    const std::vector<uint32_t> all = SubwordBuckets(vocabulary.words[word], subwords);
    EXPECT_THAT(buckets, testing::UnorderedElementsAreArray(std::set(all.begin(), all.end())));
  }
  EXPECT_TRUE(std::ranges::is_sorted(uses, std::greater()));
}

TEST_F(Prediction, FurtherTrainingStartsWhereTheSpaceStopped) {
  const std::string text = TopicText(300, 1);
  for (const char* model : {"model: MODEL_SKIPGRAM subwords: true", "model: MODEL_BLEND",
                            "model: MODEL_CBOW subwords: true position_weights: true"}) {
    const Store store(folder_ / "store");
    const Space first = Ok(TrainOn(text, std::string(model) + " dim: 4 sample: 0 epochs: 2"));
    const Base base{"s", Ok(store.Load(Ok(store.Publish("s", first)), {.training_state = true}))};
    v1::TrainingOptions still;
    still.set_learning_rate(1e-12);
    const Space second =
        Ok(Train({.paths = {Write("input", text)}},
                 Ok(ContinuedOptions(first.record.options(), still)), training_, &base));
    // A blend is made anew from networks that were stored in eight bits.
    const float tolerance = first.members.empty() ? 1e-3F : 0.05F;
    for (WordId word = 0; word < first.vocabulary.size(); ++word) {
      ASSERT_THAT(second.vectors.Row(word),
                  testing::Pointwise(testing::FloatNear(tolerance), first.vectors.Row(word)))
          << model;
    }
    EXPECT_LT(second.record.epoch_losses(0), 1.02 * first.record.epoch_losses(1)) << model;
  }
}

TEST_F(Prediction, OneSeedOnOneThreadGivesTheSameVectors) {
  for (const std::string model :
       {"model: MODEL_SKIPGRAM", "model: MODEL_CBOW", "model: MODEL_GLOVE", "dim: 8"}) {
    const auto rows = [&](const char* seed) {
      return AllRows(Ok(TrainOn(TopicText(500, 1), model + seed)));
    };
    EXPECT_TRUE(rows(" seed: 5") == rows(" seed: 5")) << model;
    EXPECT_FALSE(rows(" seed: 5") == rows(" seed: 6")) << model;
  }
}

TEST_F(Prediction, DivergenceIsAnError) {
  for (const std::string model :
       {"MODEL_SKIPGRAM sample: 0", "MODEL_CBOW sample: 0", "MODEL_GLOVE"}) {
    EXPECT_THAT(ErrorOf(TrainOn(TopicText(500, 1), "learning_rate: 1e30 model: " + model)),
                HasSubstr("not finite in epoch 1:"));
  }
}

TEST_F(Prediction, AnOptionThatMeansNothingIsAnError) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"model: MODEL_LSA window: 5", "--window means nothing with --model lsa"},
      {"model: MODEL_PPMI dim: 50", "--dim means nothing"},
      {"model: MODEL_GLOVE negative: 5", "--negative means nothing with --model glove"},
      {"model: MODEL_CBOW objective: OBJECTIVE_HIERARCHICAL negative: 5",
       "--objective hierarchical"},
      {"objective: OBJECTIVE_HIERARCHICAL", "--objective means nothing with --model blend"},
      {"model: MODEL_SKIPGRAM position_weights: true", "--position-weights means nothing"},
      {"model: MODEL_SKIPGRAM min_ngram: 2", "--no-subwords"},
      {"min_ngram: 7", "--min-ngram is 7; it must be from 1 to 6"},
      {"model: MODEL_COUNT smoothing: 1", "--smoothing means nothing"},
      {"model: MODEL_SKIPGRAM weighting: WEIGHTING_PPMI", "--weighting means nothing"},
      {"model: MODEL_COUNT matrix: MATRIX_KIND_TABLE min_count: 2", "--min-count means nothing"},
      {"model: MODEL_SVD dim: 5001", "it must be from 2 to 5000"},
      {"model: MODEL_CBOW sample: nan", "--sample is nan"}};
  for (const auto& [options, error] : cases)
    EXPECT_THAT(ErrorOf(OptionsFrom(options)), HasSubstr(error));
}

}  // namespace
}  // namespace firth
