#pragma once

#include <google/protobuf/text_format.h>

#include "tests/support/support.h"
#include "trainer/corpus/corpus.h"
#include "trainer/pipeline/options.h"
#include "trainer/pipeline/train.h"

namespace firth {

class TrainingTest : public FolderTest {
 protected:
  // From options in the proto's text format.
  static StatusOr<v1::TrainingOptions> OptionsFrom(const std::string& text) {
    v1::TrainingOptions given;
    EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(text, &given));
    return CompleteOptions(given);
  }

  StatusOr<Space> TrainOn(std::string_view text, const std::string& options) {
    FIRTH_ASSIGN_OR_RETURN(const v1::TrainingOptions complete, OptionsFrom(options));
    return Train({.paths = {Write("input", text)}}, complete, training_);
  }

  TrainingContext training_{reporter_, folder_};
};

inline std::vector<std::vector<float>> AllRows(const Space& space) {
  std::vector<std::vector<float>> rows(space.vectors.rows());
  for (size_t row = 0; row < rows.size(); ++row) rows[row] = space.vectors.Row(row);
  return rows;
}

}  // namespace firth
