// A libFuzzer target for every parser of files that firth has. FUZZ_PARSER chooses one of vectors,
// corpus, counts and tests.
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>

#include "cli/eval/test_set.h"
#include "lib/formats/export.h"
#include "lib/formats/import.h"
#include "lib/records/read_chunks.h"
#include "lib/text/utf8.h"
#include "trainer/corpus/chunk_encoder.h"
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

void FuzzCorpus(const fs::path& path, v1::Tokenizer tokenizer, Reporter& reporter) {
  const RecordSource source{.paths = {path}};
  v1::TrainingOptions options;
  options.set_tokenizer(tokenizer);
  ChunkEncoder encoder(source, options, nullptr);
  EncodedChunk encoded;
  Tally tally(source);
  ReadChunks(source, true, tally, [&](const Chunk& chunk) {
    return encoder.Encode(chunk, encoded);
  }).IgnoreError();
  tally.Conclude(reporter).IgnoreError();
  RequireText(encoder.counted.words);
}

void Fuzz(std::string_view parser, std::string_view bytes) {
  static const int file = memfd_create("input", 0);
  Require(ftruncate(file, 0) == 0 &&
          pwrite(file, bytes.data(), bytes.size(), 0) == std::ssize(bytes));
  const fs::path path = fmt::format("/proc/self/fd/{}", file);
  std::ostream nowhere(nullptr);
  Reporter reporter(nowhere, false);
  if (parser == "corpus")
    return FuzzCorpus(
        path, bytes.size() % 2 == 0 ? v1::TOKENIZER_UNICODE : v1::TOKENIZER_WHITESPACE, reporter);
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
