#include "lib/formats/export.h"

#include <fmt/compile.h>

#include "lib/base/machine.h"
#include "lib/formats/text_row.h"
#include "lib/text/utf8.h"

namespace firth {
namespace {

using RowWriter = absl::FunctionRef<void(WordId, std::string&)>;

// Threads format batches of rows, and take turns to write them.
Status WriteRows(const fs::path& path, const std::string& header, const Space& space,
                 RowWriter write_row) {
  const size_t rows = space.vocabulary.size();
  const size_t batch = std::max<size_t>(1, 100'000 / space.vectors.dimension());
  return ReplaceFile(path, [&](const File& file) {
    FIRTH_RETURN_IF_ERROR(file.Write(header));
    std::vector<std::string> texts(AvailableCores());
    const auto format = [&](size_t task, size_t thread) {
      std::string text = std::move(texts[thread]);
      text.clear();
      for (size_t row = task * batch; row < std::min(rows, (task + 1) * batch); ++row) {
        write_row(row, text);
      }
      texts[thread] = std::move(text);
      return OkStatus();
    };
    return RunTasksInOrder(texts.size(), CeilDiv(rows, batch), format,
                           [&](size_t, size_t thread) { return file.Write(texts[thread]); });
  });
}

// The shortest digits that read back as the same float.
void AppendValues(std::span<const float> values, char separator, std::string& text) {
  constexpr size_t kLongestValue = 24;
  const size_t start = text.size();
  text.resize(start + values.size() * kLongestValue + 1);
  char* out = text.data() + start;
  for (const float value : values) {
    out = fmt::format_to(out, FMT_COMPILE("{}"), value);
    *out++ = separator;
  }
  out[-1] = '\n';
  text.resize(out - text.data());
}

Status CheckWordsHaveNoSpaces(const Lexicon& words) {
  for (WordId id = 0; id < words.size(); ++id) {
    if (words[id].find(' ') != std::string_view::npos) {
      return Invalid("word2vec-binary cannot hold the space in {}: export as text", Quoted(words[id]));
    }
  }
  return OkStatus();
}

Status WriteMatrixMarket(const Space& space, const fs::path& path) {
  const SparseMatrix* matrix = space.vectors.sparse();
  if (matrix == nullptr || !matrix->background.empty()) {
    return Invalid("matrix-market is for sparse spaces whose uncounted cells are zero");
  }
  const std::string header = fmt::format("%%MatrixMarket matrix coordinate real general\n{} {} {}\n",
                                         matrix->rows(), matrix->columns, matrix->cells.size());
  return WriteRows(path, header, space, [&](WordId row, std::string& text) {
    for (const Cell& cell : (*matrix)[row]) {
      text += fmt::format(FMT_COMPILE("{} {} {}\n"), row + 1, cell.column + 1, cell.value);
    }
  });
}

}  // namespace

Status ExportVectors(const Space& space, const fs::path& path, ExportFormat format) {
  if (format == ExportFormat::kMatrixMarket) return WriteMatrixMarket(space, path);
  const Vectors& vectors = space.vectors;
  const Lexicon& words = space.vocabulary.words;
  if (vectors.dimension() > kMaxDenseDimension) {
    return Invalid("{} columns are too many for a dense file, whose limit is {}: use --format matrix-market",
                   vectors.dimension(), kMaxDenseDimension);
  }
  const std::string header =
      format == ExportFormat::kGlove ? "" : fmt::format("{} {}\n", words.size(), vectors.dimension());
  if (format == ExportFormat::kWord2VecBinary) {
    FIRTH_RETURN_IF_ERROR(CheckWordsHaveNoSpaces(words));
    return WriteRows(path, header, space, [&](WordId row, std::string& text) {
      const std::vector<float> values = vectors.Row(row);
      text.append(words[row]).append(" ").append(BytesOf(std::span(values))).append("\n");
    });
  }
  return WriteRows(path, header, space, [&](WordId row, std::string& text) {
    text += words[row];
    // After "route 66", only a tab shows where the word ends.
    text += CountValues(words[row]) > 0 ? '\t' : ' ';
    AppendValues(vectors.Row(row), ' ', text);
  });
}

}  // namespace firth
