#pragma once

#include <gtest/gtest.h>
#include <hwy/targets.h>

namespace firth {

// A test that runs once with each instruction set that this machine has.
class EachTarget : public testing::TestWithParam<int64_t> {
 protected:
  EachTarget() { hwy::SetSupportedTargetsForTest(GetParam()); }
  ~EachTarget() override { hwy::SetSupportedTargetsForTest(0); }
};

#define RUN_ON_EACH_TARGET(Suite)                                                             \
  INSTANTIATE_TEST_SUITE_P(On, Suite, testing::ValuesIn(hwy::SupportedAndGeneratedTargets()), \
                           [](const auto& target) { return hwy::TargetName(target.param); })

}  // namespace firth
