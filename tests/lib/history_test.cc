#include "lib/store/history.h"

#include "lib/base/random.h"
#include "lib/store/store.h"
#include "tests/support/support.h"

namespace firth {
namespace {

class Histories : public FolderTest {
 protected:
  uint32_t Publish(bool staged = false) {
    return Ok(store_.Publish("s", SpaceOf({{"owl", {1}}}), std::nullopt, staged)).version;
  }
  History Now() const { return Ok(store_.HistoryOf("s")); }

  Store store_{folder_};
};

TEST_F(Histories, FollowAPlainStackThroughAnyRunOfCommands) {
  Random random(3);
  std::vector<uint32_t> served = {Publish()};
  std::vector<uint32_t> staged;
  for (int step = 0; step < 60; ++step) {
    const uint32_t action = random.Below(4);
    if (action == 0) served.push_back(Publish());
    if (action == 1) staged.push_back(Publish(true));
    if (action == 2 && !staged.empty()) {
      const auto chosen = staged.begin() + random.Below(staged.size());
      ASSERT_OK(store_.Promote({"s", *chosen}, served.back()));
      served.push_back(*chosen);
      staged.erase(chosen);
    }
    if (action == 3) {
      ASSERT_EQ(store_.RollBack({"s"}).ok(), served.size() > 1);
      if (served.size() > 1) served.pop_back();
    }
    ASSERT_EQ(Now().served, served);
    ASSERT_EQ(Now().staged, staged);
    ASSERT_EQ(Ok(store_.Resolve({"s"})).version, served.back());
  }
}

TEST_F(Histories, AFileOfOneLineRejectsTheVersionsAfterItsChoice) {
  for (int i = 0; i < 4; ++i) Publish();
  Write("s/rollback", "2 3 5\n");
  EXPECT_THAT(Now().served, ElementsAre(1, 2, 4));
  Write("s/rollback", "2 3 5\nserved 1 x\n");
  EXPECT_THAT(ErrorOf(store_.HistoryOf("s")), HasSubstr("is damaged"));
}

TEST_F(Histories, PromotingDoesNotHideAVersionThatCameMeanwhile) {
  EXPECT_EQ(Publish(true), 1);
  EXPECT_THAT(ErrorOf(store_.Resolve({"s"})), HasSubstr("promote or name s@1"));
  Publish();
  EXPECT_TRUE(absl::IsAborted(store_.Promote({"s", 1}, 0)));
  EXPECT_EQ(Now().current, 2);
}

}  // namespace
}  // namespace firth
