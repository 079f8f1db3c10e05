// Cuts a corpus's files into pieces that threads can tokenise independently.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "lib/base/file.h"
#include "lib/base/reporter.h"
#include "lib/space/space.h"

namespace firth {

enum class DocumentLayout : uint8_t {
  kAuto,  // kJsonLines for a file that starts like JSON, else kLines.
  kLines,
  kFiles,
  kJsonLines,
};

struct CorpusSource {
  std::vector<fs::path> paths;
  DocumentLayout layout = DocumentLayout::kAuto;
  std::vector<std::string> text_fields = {"text"};
  std::string id_field = "id";
  std::string encoding;               // Empty for UTF-8.
  bool any_bytes = false;             // Takes text that is not UTF-8 as it is.
  const Space* phrased_as = nullptr;  // Joins that space's phrases, in place of learning any.
};

// About a megabyte. It ends between words, and for JSON Lines between lines.
struct TextChunk {
  std::string text;
  std::string file;
  uint64_t first_line;
  DocumentLayout layout;  // Never kAuto.
  bool ends_file;
};

// Hands over the chunks in order. A file that is not text is an error, and so is one that is not
// UTF-8; a stray bad byte in a large file is only reported.
Status ReadChunks(const CorpusSource& source, Reporter& reporter,
                  absl::FunctionRef<Status(TextChunk)> consume);

}  // namespace firth
