#include "lib/formats/export.h"

#include <array>
#include <cmath>

#include <fmt/compile.h>

#include "lib/base/machine.h"
#include "lib/formats/text_row.h"
#include "lib/simd/vector_ops.h"
#include "lib/text/numbers.h"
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

void AppendValues(std::span<const float> values, char separator, std::string& text) {
  AppendNumbers(values, separator, text);
  text.back() = '\n';
}

Status CheckWordsHaveNoSpaces(const Lexicon& words) {
  for (WordId id = 0; id < words.size(); ++id) {
    if (words[id].find(' ') != std::string_view::npos) {
      return Invalid("word2vec-binary cannot hold the space in {}: export as text",
                     Quoted(words[id]));
    }
  }
  return OkStatus();
}

Status WriteMatrixMarket(const Space& space, const fs::path& path) {
  const SparseMatrix* matrix = space.vectors.sparse();
  if (matrix == nullptr || !matrix->background.empty()) {
    return Invalid("matrix-market is for sparse spaces whose uncounted cells are zero");
  }
  const std::string header =
      fmt::format("%%MatrixMarket matrix coordinate real general\n{} {} {}\n", matrix->rows(),
                  matrix->columns, matrix->cells.size());
  return WriteRows(path, header, space, [&](WordId row, std::string& text) {
    for (const Cell& cell : (*matrix)[row]) {
      text += fmt::format(FMT_COMPILE("{} {} {}\n"), row + 1, cell.column + 1, cell.value);
    }
  });
}

// Format 1.0: a magic string, the header's length, and a Python dict padded to a multiple of 64.
std::string NumPyHeader(size_t rows, size_t dimension) {
  constexpr char kLength = 118;
  const std::string fields = fmt::format(
      "{{'descr': '<f4', 'fortran_order': False, 'shape': ({}, {}), }}", rows, dimension);
  return fmt::format("\x93NUMPY\1{0}{1}{0}{2:<{3}}\n", '\0', kLength, fields, kLength - 1);
}

// What faiss::write_index puts before the floats of a flat index. Writing the rest ourselves spares
// the copy of every vector that it would need.
std::string FlatIndexHeader(size_t rows, size_t dimension, v1::Metric metric) {
  const bool euclidean = metric == v1::METRIC_EUCLIDEAN;
  std::string header = euclidean ? "IxF2" : "IxFI";
  const auto append = [&](auto value) { header += BytesOf(std::span(&value, 1)); };
  append(static_cast<int32_t>(dimension));
  append(static_cast<int64_t>(rows));
  append(std::array<int64_t, 2>{1 << 20, 1 << 20});  // No longer read.
  append(true);                                      // It is trained.
  append(int32_t{euclidean ? 1 : 0});                // faiss::MetricType
  append(static_cast<uint64_t>(rows * dimension));
  return header;
}

Status WriteWithWordsApart(const Space& space, const fs::path& path, ExportFormat format) {
  if (path == "-") return Invalid("this format is two files, so it needs a file name");
  const Vectors& vectors = space.vectors;
  const v1::Metric metric = space.record.metric();
  std::string header;
  if (format == ExportFormat::kNumPy) header = NumPyHeader(vectors.rows(), vectors.dimension());
  if (format == ExportFormat::kFaiss)
    header = FlatIndexHeader(vectors.rows(), vectors.dimension(), metric);
  // The words take their name only once the vectors have been written.
  return ReplaceFile(WordsFileFor(path), [&](const File& words_file) {
    std::string words;
    for (WordId id = 0; id < vectors.rows(); ++id)
      words.append(space.vocabulary.words[id]).append("\n");
    FIRTH_RETURN_IF_ERROR(words_file.Write(words));
    return WriteRows(path, header, space, [&](WordId row, std::string& text) {
      std::vector<float> values = vectors.Row(row);
      if (format == ExportFormat::kProjector) return AppendValues(values, '\t', text);
      if (format == ExportFormat::kFaiss && metric == v1::METRIC_COSINE)
        simd::ScaleToUnitLength(values);
      text += BytesOf(std::span(values));
    });
  });
}

}  // namespace

fs::path WordsFileFor(fs::path path) { return path.replace_extension(".words.txt"); }

Status ExportVectors(const Space& space, const fs::path& path, ExportFormat format) {
  if (format == ExportFormat::kMatrixMarket) return WriteMatrixMarket(space, path);
  const Vectors& vectors = space.vectors;
  const Lexicon& words = space.vocabulary.words;
  if (vectors.dimension() > kMaxDenseDimension) {
    return Invalid(
        "{} columns are too many for a dense file, whose limit is {}: use --format matrix-market",
        vectors.dimension(), kMaxDenseDimension);
  }
  if (format == ExportFormat::kNumPy || format == ExportFormat::kProjector ||
      format == ExportFormat::kFaiss)
    return WriteWithWordsApart(space, path, format);
  const std::string header = format == ExportFormat::kGlove
                                 ? ""
                                 : fmt::format("{} {}\n", words.size(), vectors.dimension());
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
