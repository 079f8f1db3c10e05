// A libFuzzer target for every parser of files that firth has. FUZZ_PARSER chooses one of vectors,
// corpus, lists, counts and tests.
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>

#include "cli/eval/test_set.h"
#include "lib/formats/export.h"
#include "lib/formats/import.h"
#include "lib/records/lists.h"
#include "lib/records/markup/markup.h"
#include "lib/records/records.h"
#include "lib/text/tokenizer.h"
#include "lib/text/utf8.h"
#include "trainer/count/count_table.h"

namespace firth {
namespace {

void Require(bool promise) {
  if (!promise) std::abort();
}

void RequireText(const Lexicon& words) {
  for (WordId id = 0; id < words.size(); ++id) Require(IsValidUtf8(words[id]));
}

// Whatever imports must come back the same through a text file.
void FuzzVectors(const fs::path& path, Reporter& reporter) {
  const StatusOr<Space> space = ImportVectors(path, reporter);
  if (!space.ok()) return;
  const Lexicon& words = space->vocabulary.words;
  RequireText(words);
  static const fs::path copy = UniquePath(fs::temp_directory_path(), "firth-fuzz-");
  if (!ExportVectors(*space, copy, ExportFormat::kWord2Vec).ok()) return;
  const StatusOr<Space> back = ImportVectors(copy, reporter);
  fs::remove(copy);
  Require(back.ok() && std::ranges::equal(back->vocabulary.words.text(), words.text()));
  for (WordId id = 0; id < words.size(); ++id)
    Require(back->vectors.Row(id) == space->vectors.Row(id));
}

// The input's length chooses its format, since most formats are told by a file's name.
void FuzzCorpus(const fs::path& path, size_t size, Reporter& reporter) {
  constexpr size_t kLayouts = static_cast<size_t>(DocumentLayout::kWikiExtractor) + 1;
  const RecordSource source{
      .paths = {path},
      .layout = static_cast<DocumentLayout>(size % 2 == 0 ? 0 : size / 2 % kLayouts),
      .kept_fields = {"a.b"},
      .fields_may_be_absent = true};
  static Tokenizer tokenizer(v1::TOKENIZER_UNICODE, kTokenizerVersion);
  ReadRecords(source, reporter, [&](const Record& record) {
    Require(IsValidUtf8(record.Id()));
    for (const std::string_view text : record.texts) {
      Require(IsValidUtf8(text) && IsValidUtf8(TextOfWikitext(text)));
      tokenizer.Split(text,
                      [](std::string_view word) { Require(!word.empty() && IsValidUtf8(word)); });
      tokenizer.SplitForSearch(text, [&](const SearchToken& token) {
        Require(!token.text.empty() && IsValidUtf8(token.text) && token.begin < token.end &&
                token.end <= text.size());
      });
    }
    return OkStatus();
  }).IgnoreError();
}

void FuzzLists(const fs::path& path) {
  for (const auto& items : {ReadWordList(path), ReadTexts(path)})
    Require(!items.ok() || std::ranges::all_of(*items, IsValidUtf8));
  ReadColumns(path, {{"query"}, {"id"}}, [](auto&&...) { return OkStatus(); }).IgnoreError();
}

void Fuzz(std::string_view parser, std::string_view bytes) {
  static const int file = memfd_create("input", 0);
  Require(ftruncate(file, 0) == 0 &&
          pwrite(file, bytes.data(), bytes.size(), 0) == std::ssize(bytes));
  const fs::path path = fmt::format("/proc/self/fd/{}", file);
  std::ostream nowhere(nullptr);
  Reporter reporter(nowhere, false);
  if (parser == "corpus") return FuzzCorpus(path, bytes.size(), reporter);
  if (parser == "lists") return FuzzLists(path);
  if (parser == "tests") return ReadTestSet(path).IgnoreError();
  if (parser != "counts") return FuzzVectors(path, reporter);
  Space space;
  if (ReadCountTable(path, "", reporter, space).ok()) RequireText(space.vocabulary.words);
}

}  // namespace
}  // namespace firth

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const char* parser = std::getenv("FUZZ_PARSER");
  firth::Fuzz(parser == nullptr ? "vectors" : parser, {reinterpret_cast<const char*>(data), size});
  return 0;
}
