// Which options apply to each model, and their values when the user gives none.
#pragma once

#include <set>

#include "firth/v1/space.pb.h"

namespace firth {

// An option applies if it has a value here, or is listed as having none.
struct Defaults {
  const v1::TrainingOptions& given;  // Some choices decide which other options apply.
  v1::TrainingOptions values;
  // The field numbers of options that stay unset unless given: those that follow the corpus's size,
  // and switches that are off.
  std::set<int> without_value;
};

void AddBlendDefaults(Defaults& defaults);
void AddSkipGramDefaults(Defaults& defaults);
void AddCbowDefaults(Defaults& defaults);
void AddSearchDefaults(Defaults& defaults);
void AddGloveDefaults(Defaults& defaults);
void AddCountDefaults(Defaults& defaults);
void AddPpmiDefaults(Defaults& defaults);
void AddSvdDefaults(Defaults& defaults);
void AddLsaDefaults(Defaults& defaults);
void AddHalDefaults(Defaults& defaults);

}  // namespace firth
