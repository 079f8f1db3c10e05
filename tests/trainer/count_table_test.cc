#include "trainer/count/count_table.h"

#include "tests/support/support.h"

namespace firth {
namespace {

class CountTables : public FolderTest {
 protected:
  // "WORD CONTEXT=COUNT ..." for each word, or the error.
  std::string Read(std::string_view table) {
    Space space;
    const Status status = ReadCountTable(Write("table", table), "", reporter_, space);
    if (!status.ok()) return MessageOf(status);
    std::string text;
    for (WordId word = 0; word < space.vocabulary.size(); ++word) {
      text += space.vocabulary.words[word];
      for (WordId context = 0; const float count : space.vectors.Row(word))
        text += fmt::format(" {}={}", space.contexts[context++], count);
      text += ';';
    }
    return text;
  }
};

TEST_F(CountTables, ContextsMayBeNumbers) {
  for (const char* table :
       {"word,doc,count\nowl,1,4\nfox,1,2\nowl,2,7\n", "owl,1,4\nfox,1,2\nowl,2,7\n",
        "Wort;Seite;Anzahl\nowl;1;4\nfox;1;2\nowl;2;7\n",
        ",document,term,n\n0,1,owl,4\n1,1,fox,2\n2,2,owl,7\n",
        "word,doc,count,note\nowl,1,4,ok\nfox,1,2\nowl,2,7,\n", "word,1,2\nowl,4,7\nfox,2,0\n",
        R"([["owl",1,4],["fox",1,2],["owl",2,7]])"}) {
    EXPECT_EQ(Read(table), "owl 1=4 2=7;fox 1=2 2=0;") << table;
  }
  EXPECT_EQ(Read("word,n,v\nowl,4,7\n"), "owl n=4 v=7;");
  EXPECT_THAT(Read("owl,1,4\nfox,1,2\n"), HasSubstr("table:1: the row may be a header"));
}

TEST_F(CountTables, AMissingCountIsBlamedOnItsColumn) {
  EXPECT_THAT(Read("word,context,count\nowl,night,n/a\n"),
              HasSubstr("table:2: expected a number in column 3"));
  EXPECT_THAT(Read("owl,night,n/a\nfox,day,2\n"),
              HasSubstr("table:1: expected a number in column 3"));
}

}  // namespace
}  // namespace firth
