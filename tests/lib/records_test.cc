#include "lib/records/records.h"

#include <cstdlib>
#include <random>

#include <absl/strings/str_replace.h>

#include "lib/records/lists.h"
#include "lib/text/json.h"
#include "tests/support/support.h"

namespace firth {
namespace {

using namespace std::string_literals;

class Records : public FolderTest {
 protected:
  // "ID=TEXT|TEXT" for each record, without the folder's name and empty texts.
  StatusOr<std::vector<std::string>> Read(const fs::path& path, RecordSource source = {}) {
    source.paths = {folder_ / path};
    std::vector<std::string> records;
    FIRTH_RETURN_IF_ERROR(ReadRecords(source, reporter_, [&](const Record& record) {
      std::vector<std::string_view> texts = record.texts;
      std::erase(texts, "");
      records.push_back(
          absl::StrReplaceAll(fmt::format("{}={}", record.Id(), fmt::join(texts, "|")),
                              {{folder_.string() + '/', ""}}));
      return OkStatus();
    }));
    return records;
  }

  std::vector<std::string> Of(const std::string& name, std::string_view bytes,
                              RecordSource source = {}) {
    return Ok(Read(Write(name, bytes), std::move(source)));
  }
  std::string ErrorIn(const std::string& name, std::string_view bytes, RecordSource source = {}) {
    return ErrorOf(Read(Write(name, bytes), std::move(source)));
  }
  void Shell(const std::string& command) {
    ASSERT_EQ(std::system(fmt::format("cd '{}' && {}", folder_.string(), command).c_str()), 0);
  }
};

TEST_F(Records, TablesReadTheSameHoweverTheyWereSaved) {
  for (const char* text : {"id,label,text\n1,pos,\"owl sees, fox\"\n2,neg,elk\n",
                           "\uFEFFID;Label;Text\r\n1;pos;owl sees, fox\r\n;;\r\n\r\n2;neg;elk",
                           "sep=|\nid|label|text\r1|pos|owl sees, fox\r2|neg|elk\r",
                           ("Export of May, 2026,,\n\nid,label,text\n1,pos,\"owl sees, "
                            "fox\"\nid,label,text\n2,neg,elk\n"),
                           "Text\n\n Text \tid\nowl sees, fox\t1\t\n\"elk\"\t2\n",
                           "\"id\",\"text\"\n\"a\",1,\"owl sees, fox\"\n\"b\",2,\"elk\"\n"}) {
    for (const char* name : {"items.csv", "export"}) {
      EXPECT_THAT(Of(name, text, {.text_fields = {"text"}}),
                  ElementsAre("1=owl sees, fox", "2=elk"))
          << text;
    }
    EXPECT_THAT(Of("items.csv", text), ElementsAre("1=owl sees, fox", "2=elk")) << text;
  }
  EXPECT_THAT(Of("export", "id,label,text\n1,pos,\"owl sees fox\"\n"),
              ElementsAre("1=owl sees fox"));
  EXPECT_THAT(messages_.str(),
              HasSubstr("took the input for CSV: 1 record; text from 'text'; ids from 'id'"));
}

TEST_F(Records, ATableOfLongTextsIsKnownWithoutItsName) {
  std::string article;
  for (int i = 0; i < 20'000; ++i) article += "An owl, a fox.\n";
  for (const char* above : {"", "1,elk\n"}) {
    const std::string table = fmt::format("id,text\n{}2,\"{}\"\n", above, article);
    EXPECT_TRUE(Of("export", table).back() == "2=" + article.substr(0, article.size() - 1));
  }
}

TEST_F(Records, ProseIsNoTable) {
  EXPECT_THAT(Of("a", "Yes, owls\nNo, foxes\n[1] elk\n"),
              ElementsAre("a:1=Yes, owls", "a:2=No, foxes", "a:3=[1] elk"));
}

TEST_F(Records, AStrayQuoteSwallowsNoRows) {
  EXPECT_THAT(Of("a.csv", "id,text\n1,5\" disk\n2,\"open\n3,\"two\nlines\"\n4,# x\n"),
              ElementsAre("1=5\" disk", "3=two\nlines", "4=# x"));
  EXPECT_THAT(messages_.str(), HasSubstr("a.csv:3: a quote is not closed"));
  EXPECT_THAT(Of("a.tsv", "1\t\"Owl\" he said\n2\t\"fox\n3\telk\"\n",
                 {.text_fields = {"2"}, .id_field = "1"}),
              ElementsAre("1=\"Owl\" he said", "2=\"fox", "3=elk\""));
}

TEST_F(Records, JsonHoldsObjectsStringsOrTokens) {
  EXPECT_THAT(Of("a", R"(["caf\u00e9 owl\nfox","elk yak"])"),
              ElementsAre("a#1=café owl\nfox", "a#2=elk yak"));
  EXPECT_THAT(Of("a", R"([["owl","fox"],["elk"]])"), ElementsAre("a#1=owl fox", "a#2=elk"));
  EXPECT_THAT(Of("a", "[\"owl\",\"fox\"]\n[\"elk\"]\n"), ElementsAre("a:1=owl fox", "a:2=elk"));
  for (const char* text : {R"([{"id":1,"text":"owl ]"},{"id":"b","text":"fox\\"}])",
                           "{\n \"id\": 1,\n \"text\": \"owl ]\"\n}\n{\n \"_id\": \"b\", \"TEXT\": "
                           "\"fox\\\\\"\n}\n"}) {
    EXPECT_THAT(Of("a", text), ElementsAre("1=owl ]", "b=fox\\"));
  }
  const char* wrapped = R"({"n":[1],"hits":{"docs":[{"text":"owl"},{"text":"fox"}]}})";
  EXPECT_THAT(ErrorIn("a", wrapped), HasSubstr("pass --records-field 'hits.docs'"));
  EXPECT_THAT(Of("a", wrapped, {.records_field = "hits.docs"}), ElementsAre("a#1=owl", "a#2=fox"));
  EXPECT_THAT(ErrorIn("a", "[\n\"owl\",\n\"fo"), HasSubstr("a:3: the JSON is cut short"));
}

TEST_F(Records, ARemarkAboveJsonIsOneBadRecord) {
  EXPECT_THAT(Of("a", "// export\n[\n{\"text\":\n\"owl\"}]\n"), ElementsAre("a#1=owl"));
  EXPECT_THAT(Of("a", "# export\n{\"text\":\"owl\"}\n{\"text\":\"fox\"}\n"),
              ElementsAre("a:2=owl", "a:3=fox"));
  EXPECT_THAT(messages_.str(), HasSubstr("a:1: expected JSON, found '// export'"));
}

TEST_F(Records, ColorCodesAreNoText) {
  EXPECT_THAT(Of("a", "\x1B[1;32mowl\x1B[0m sees"), ElementsAre("a:1=owl sees"));
}

TEST_F(Records, AFieldMayBeNestedAbsentANumberOrAList) {
  EXPECT_THAT(Of("a", R"({"title":1984,"by":[{"name":"A"},{"name":"B"}]}
{"title":["x","y"]}
{"by":{"name":"C"},"title":null})",
                 {.text_fields = {"Title", "by.name"}}),
              ElementsAre("a:1=1984|A B", "a:2=x y", "a:3=C"));
}

TEST_F(Records, KeptFieldsHaveTheirTypes) {
  const RecordSource source{
      .paths = {Write("a", R"({"text":"x","n":2.50,"b":true,"l":["a",1],"e":[],"z":NaN})")},
      .kept_fields = {"n", "b", "l", "e", "z"}};
  std::vector<FieldValue> kept;
  ASSERT_OK(ReadRecords(source, reporter_, [&](const Record& record) {
    kept = record.kept;
    return OkStatus();
  }));
  ASSERT_EQ(kept.size(), 5);
  EXPECT_EQ(kept[0].items.at(0).number, 2.5);
  EXPECT_EQ(kept[1].items.at(0).type, Scalar::Type::kBoolean);
  EXPECT_TRUE(kept[2].is_list && kept[2].items.at(1).type == Scalar::Type::kNumber);
  EXPECT_TRUE(kept[3].is_list && kept[3].items.empty());
  EXPECT_TRUE(kept[4].absent());
}

TEST_F(Records, WhatPythonWritesIsRead) {
  EXPECT_THAT(
      Of("a", R"({"x":NaN,"y":-Infinity,"z":"\ud83d","text":"owl"}
{"id":340282366920938463463374607431768211455,"text":"fox \ud83d \ud83d\ude00 \\ud83d"})"),
      ElementsAre("a:1=owl", "340282366920938463463374607431768211455=fox \uFFFD 😀 \\ud83d"));
}

TEST_F(Records, AFewBadRecordsAreSkippedAndManyEndTheRun) {
  std::string good;
  for (int i = 0; i < 20; ++i) good += "{\"text\":\"owl\"}\n";
  const std::string bad = "{\"text\":\"cut\n{\"text\":\"a\"}{\"text\":\"b\"}\nprose\n";
  EXPECT_EQ(Of("a", good + bad).size(), 20);
  EXPECT_THAT(messages_.str(),
              AllOf(HasSubstr("skipped 3 bad records"), HasSubstr("a:21: "), HasSubstr("a:23: ")));
  EXPECT_THAT(ErrorIn("a", good + bad + bad),
              AllOf(HasSubstr("6 bad records"), HasSubstr("a:21: ")));
  EXPECT_EQ(Of("a", good + bad + bad, {.max_bad_records = 6}).size(), 20);
  EXPECT_THAT(ErrorIn("a.csv", "id,text\n1,a\n2,b,c\n", {.max_bad_records = 0}),
              HasSubstr("a.csv:3: expected 2 cells, found 3"));
}

TEST_F(Records, AFlagThatNamesNoFieldListsTheFields) {
  for (const char* text : {"{\"key\":1,\"text\":\"owl\"}\n", "key,text\n1,owl\n"}) {
    for (const RecordSource& source :
         {RecordSource{.id_field = "nope"}, RecordSource{.text_fields = {"nope"}},
          RecordSource{.text_fields = {"text", "nope"}}, RecordSource{.kept_fields = {"nope"}}}) {
      EXPECT_THAT(ErrorIn("a", text, source),
                  HasSubstr("-field 'nope' names no field; the fields are 'key', 'text'"));
    }
  }
  EXPECT_THAT(ErrorIn("a.csv", "key,body\n1,owl\n"),
              AllOf(HasSubstr("--text-field"), HasSubstr("'key', 'body'")));
  EXPECT_THAT(ErrorIn("a", "an owl\n", {.text_fields = {"text"}}),
              HasSubstr("--text-field 'text' does not apply"));
  EXPECT_THAT(ErrorIn("a", "an owl\n", {.include = {"*.txt"}}), HasSubstr("apply only to"));
  EXPECT_THAT(
      Of("a", "{\"text\":\"owl\"}", {.kept_fields = {"nope"}, .fields_may_be_absent = true}),
      ElementsAre("a:1=owl"));
}

TEST_F(Records, PagesAreTheirTitleAndText) {
  EXPECT_THAT(Of("a", R"(<!DOCTYPE html><title>Owls &amp; elks</title><style>li {}</style>
<script>if (a < b) x = "</div>";</script><nav><ul><li>Home</ul></nav><div class="x sidebar">Links</div>
<p>An <b>o</b>wl &lt;3<p>caf&eacute;<br>two<table><tr><td>a<td>b</table><footer>Legal</footer>)"),
              ElementsAre("a=Owls & elks|An owl <3\ncafé\ntwo\na\nb"));
  EXPECT_THAT(Of("a.html", "<div>Menu</div><main><h1>Owl</h1><p>hoots</p></main>"),
              ElementsAre("a.html=Owl|hoots"));
  EXPECT_THAT(Of("a.html", "<meta charset='windows-1251'><p>\xF1\xEE\xE2\xE0</p>"),
              ElementsAre("a.html=сова"));
  EXPECT_THAT(Of("a.md", "# Owl\n\nIt *hoots* [here](http://x.org/y).\n"),
              ElementsAre("a.md=Owl|It hoots here."));
  EXPECT_THAT(Of("a.md", "---\nlayout: post\ntitle: \"Elk\"\n---\n- one\n"),
              ElementsAre("a.md=Elk|one"));
}

TEST_F(Records, HtmlInAFieldIsReadAsItsText) {
  const char* text = "id,text\n1,<p>Red <b>wool</b></p>\n2,if a<b then c>d\n";
  EXPECT_THAT(Of("a.csv", text), ElementsAre("1=Red wool", "2=if a<b then c>d"));
  EXPECT_EQ(Of("a.csv", text, {.keep_markup = true})[0], "1=<p>Red <b>wool</b></p>");
}

TEST_F(Records, WikipediaIsReadAsArticles) {
  const std::string dump =
      R"(<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.10/"><siteinfo><sitename>W</sitename></siteinfo>
<page><title>Owl</title><ns>0</ns><id>7</id><revision><id>99</id><text>{{Infobox|a={{b}}}}'''Owls''' are [[bird]]s&lt;ref name=a/&gt; of [[Predation|prey]].&lt;ref&gt;{{cite}} p. 3&lt;/ref&gt;[[File:o.jpg|thumb|An [[owl]]]]
== Diet ==
{| class=x
| cell
|}
* [http://x.org Mice]&amp;amp; voles&lt;!-- no --&gt;[[Category:Birds]]</text></revision></page>
<page><title>Owls</title><ns>0</ns><id>8</id><redirect title="Owl"/><revision><text>#REDIRECT [[Owl]]</text></revision></page>
<page><title>Talk:Owl</title><ns>1</ns><id>9</id><revision><text>Chat</text></revision></page></mediawiki>)";
  EXPECT_THAT(Of("a.xml", dump), ElementsAre("7=Owl|Owls are birds of prey.\nDiet\nMice& voles"));
  EXPECT_THAT(ErrorIn("a.xml", dump.substr(0, 300)), HasSubstr("damaged or cut short"));
  EXPECT_THAT(
      Of("wiki_00",
         "<doc id=\"7\" url=\"u\" title=\"\"Owl\"\">\n\"Owl\"\n\nOwls &lt;br&gt;hoot.\n</doc>\n"
         "<doc id=\"8\" url=\"u\" title=\"Owls\">\nOwls\n\n</doc>\n"),
      ElementsAre("7=\"Owl\"|Owls\nhoot."));
}

TEST_F(Records, OtherFormatsAreRefusedByNameOrSkippedAndCounted) {
  EXPECT_THAT(ErrorIn("a", "PAR1\x15\4\x15\0"s),
              AllOf(HasSubstr("is Parquet"), HasSubstr("duckdb")));
  EXPECT_THAT(ErrorIn("pdfs/a", "%PDF-1.4\n"), HasSubstr("pdftotext"));
  EXPECT_THAT(ErrorOf(Read("pdfs")), HasSubstr("pdftotext"));
  EXPECT_THAT(ErrorIn("a", "<?xml version='1.0'?><feed/>"), HasSubstr("is XML"));
  Write("word/document.xml", "<w:document/>");
  Shell("zip -qr report.docx word");
  EXPECT_THAT(ErrorOf(Read("report.docx")), HasSubstr("is a Word document"));
  Write("site/a.html", "<p>owl");
  Write("site/b.png", "\x89PNG\r\n\x1A\n\0\0\0\rIHDR"s);
  Write("site/c.css", "p {}");
  Write("site/old/d.html", "<p>fox");
  EXPECT_THAT(Ok(Read("site")), ElementsAre("site/a.html=owl", "site/old/d.html=fox"));
  EXPECT_THAT(messages_.str(),
              AllOf(HasSubstr("HTML (2 files)"), HasSubstr("b.png, which is a PNG image")));
  EXPECT_THAT(Ok(Read("site", {.include = {"**/*.html"}, .exclude = {"old"}})),
              ElementsAre("site/a.html=owl"));
  EXPECT_THAT(Ok(Read("site/*/*.html")), ElementsAre("site/old/d.html=fox"));
}

TEST_F(Records, ArchivesKeepTheirNamesAndMayHoldCompressedFiles) {
  Write("café.txt", "owl");
  Write("naïve.txt", "fox");
  Write("__MACOSX/._café.txt", "\0\5\26\7"s);
  Shell(
      "LC_ALL=C.UTF-8 zip -qr a.zip café.txt naïve.txt __MACOSX && gzip café.txt && xz naïve.txt "
      "&& tar cjf a.tbz *.gz *.xz");
  EXPECT_THAT(Ok(Read("a.zip", {.layout = DocumentLayout::kFiles})),
              ElementsAre("a.zip/café.txt=owl", "a.zip/naïve.txt=fox"));
  EXPECT_THAT(Ok(Read("a.tbz", {.include = {"na*.txt"}})), ElementsAre("a.tbz/naïve.txt.xz:1=fox"));
}

TEST_F(Records, ZstdMayHaveALongWindowButNotBeCutShort) {
  Shell("echo owl | zstd -q --long=31 >a.zst && head -c -2 a.zst >cut.zst");
  EXPECT_THAT(Ok(Read("a.zst")), ElementsAre("a.zst:1=owl"));
  EXPECT_THAT(ErrorOf(Read("cut.zst")), HasSubstr("cut short"));
}

TEST_F(Records, AnyTextsComeBackFromCsvJsonAndJsonLines) {
  std::mt19937 random(1);
  const std::vector<std::string> pieces = {"a", "é", "\"", ",", ";",  "\n",  "\\",
                                           " ", "]", "{",  "|", "\t", "word"};
  std::string csv = "id,text\r\n";
  std::vector<std::string> objects;
  std::vector<std::string> expected;
  for (int id = 0; id < 6000; ++id) {
    std::string text = "x";
    for (size_t size = random() % (id % 1000 == 0 ? 20'000 : 60); size > 0; --size)
      text += pieces[random() % pieces.size()];
    text += 'x';
    csv += fmt::format("{},\"{}\"\r\n", id, absl::StrReplaceAll(text, {{"\"", "\"\""}}));
    objects.push_back(fmt::format(R"({{"id":{},"text":{}}})", id, JsonString(text)));
    expected.push_back(fmt::format("{}={}", id, text));
  }
  EXPECT_TRUE(Of("a.csv", csv) == expected);
  EXPECT_TRUE(Of("a", fmt::format("[{}]", fmt::join(objects, ","))) == expected);
  EXPECT_TRUE(Of("a", fmt::format("{}", fmt::join(objects, "\n"))) == expected);
}

TEST_F(Records, AListIsOneColumnHoweverItWasSaved) {
  for (const auto& [name, text] : {std::pair{"a", "fox\t12\nelk\t5\n"},
                                   {"a", "\uFEFFfox\r\n\r\n elk "},
                                   {"a", "fox,12\nelk,5\n"},
                                   {"a.csv", "Word\n\"fox\"\nelk\n"},
                                   {"a", "count;word\n12;fox\n5;elk\n"},
                                   {"a", R"(["fox","elk"])"},
                                   {"a", "{\"word\":\"fox\"}\n{\"word\":\"elk\"}\n"}}) {
    EXPECT_THAT(Ok(ReadWordList(Write(name, text))), ElementsAre("fox", "elk")) << text;
  }
  EXPECT_THAT(Ok(ReadWordList(Write("a", "word\t3\n\"\t2\n#\t1\n"))),
              ElementsAre("word", "\"", "#"));
  EXPECT_THAT(Ok(ReadList(Write("a", "Smith, J\nLee, K\n"), {"id"})),
              ElementsAre("Smith, J", "Lee, K"));
  EXPECT_THAT(Ok(ReadList(Write("a.json", "[7, 8]"), {"id"})), ElementsAre("7", "8"));
  EXPECT_THAT(Ok(ReadTexts(Write("a", "owl, 1\n\nfox, 2\n"))), ElementsAre("owl, 1", "", "fox, 2"));
}

TEST_F(Records, PairsAreTwoColumns) {
  const auto pairs = [&](std::string_view text) {
    std::string seen;
    const Status status = ReadColumns(Write("a", text), {{"query"}, {"id", "doc_id"}},
                                      [&](std::span<const std::string> cells, const std::string&) {
                                        seen += fmt::format("{};", fmt::join(cells, "="));
                                        return OkStatus();
                                      });
    return status.ok() ? seen : MessageOf(status);
  };
  for (const char* text :
       {"red, wool\t1\nelk\t2\n", "Doc ID,Query\n1,\"red, wool\"\n2,elk\n",
        "{\"query\":\"red, wool\",\"id\":1}\n{\"query\":\"elk\",\"doc_id\":\"2\"}"}) {
    EXPECT_EQ(pairs(text), "red, wool=1;elk=2;");
  }
  EXPECT_THAT(pairs("owl\t1\nelk\t2\nfox\n"), HasSubstr("a:3: the row has no id"));
}

}  // namespace
}  // namespace firth
