#include "lib/formats/import.h"

#include <algorithm>
#include <cstring>

#include "lib/base/input.h"
#include "lib/formats/fasttext.h"
#include "lib/formats/row_collector.h"
#include "lib/formats/text_row.h"
#include "lib/text/numbers.h"
#include "lib/text/tokenizer.h"
#include "lib/text/utf8.h"

namespace firth {
namespace {

constexpr size_t kMaxRowBytes = size_t{4} << 20;

struct Header {
  uint64_t rows;
  uint64_t dimension;
};

std::optional<Header> ParseHeader(std::string_view line) {
  const size_t space = line.find_first_of(kAsciiSpaces);
  if (space == std::string_view::npos) return std::nullopt;
  const auto rows = ParseNumber<uint64_t>(line.substr(0, space));
  const auto dimension = ParseNumber<uint64_t>(Trim(line.substr(space)));
  return rows && dimension ? std::optional(Header{*rows, *dimension}) : std::nullopt;
}

// The next line that is not blank, trimmed; empty at the end of the file.
StatusOr<std::string_view> NextRow(Input& input) {
  for (;;) {
    FIRTH_ASSIGN_OR_RETURN(const auto line, input.ReadLine(kMaxRowBytes));
    if (!line || !Trim(*line).empty()) return Trim(line.value_or(""));
  }
}

// Text that fails to parse must get a text error: "0,5 1,25" is also eight bytes of two floats.
StatusOr<bool> RowsAreBinary(Input& input, size_t dimension) {
  FIRTH_ASSIGN_OR_RETURN(std::string_view sample,
                         input.Peek(kMaxWordBytes + 64 * dimension + 4096));
  sample = Trim(sample);
  std::vector<float> values(dimension);
  if (ParseTextRow(sample.substr(0, sample.find_first_of("\r\n")), values).ok()) return false;
  sample.remove_prefix(std::min(sample.find(' '), sample.size()));
  const auto is_control = [](char c) { return c >= 0 && c < ' ' && !IsAsciiSpace(c); };
  return std::ranges::any_of(sample, is_control) ||
         TakeUtf8Census(sample).first_invalid <= dimension * sizeof(float);
}

Status AddTextRow(const Input& input, std::string_view line, RowCollector& rows) {
  const StatusOr<std::string_view> word = ParseTextRow(line, rows.next());
  const Status status = word.ok() ? rows.Commit(*word) : word.status();
  return status.ok() ? status : At(input.place(), status);
}

Status ReadTextRows(Input& input, RowCollector& rows) {
  for (;;) {
    FIRTH_ASSIGN_OR_RETURN(const std::string_view line, NextRow(input));
    if (line.empty()) return OkStatus();
    FIRTH_RETURN_IF_ERROR(AddTextRow(input, line, rows));
  }
}

Status ReadBinaryRows(Input& input, RowCollector& rows) {
  const size_t vector_bytes = rows.next().size_bytes();
  const auto place = [&] {
    return fmt::format("{}: row {}, at offset {}", input.name(), rows.rows_seen() + 1,
                       input.offset());
  };
  for (;;) {
    FIRTH_ASSIGN_OR_RETURN(const std::string_view bytes,
                           input.Peek(kMaxWordBytes + 2 + vector_bytes));
    if (bytes.empty()) return OkStatus();
    if (IsAsciiSpace(bytes[0])) {  // Some writers end each vector with a newline.
      input.Skip(1);
      continue;
    }
    const std::string_view word = bytes.substr(0, std::min(bytes.find(' '), kMaxWordBytes + 1));
    const size_t row_bytes = word.size() + 1 + vector_bytes;
    if (bytes.size() < row_bytes) {
      return Invalid("{}: the file is cut short inside the vector of {}", place(), Quoted(word));
    }
    std::memcpy(rows.next().data(), bytes.data() + word.size() + 1, vector_bytes);
    if (const Status status = rows.Commit(word); !status.ok()) return At(place(), status);
    input.Skip(row_bytes);
  }
}

StatusOr<Space> ReadWord2Vec(Input& input, const Header& header, Reporter& reporter) {
  FIRTH_RETURN_IF_ERROR(At(input.place(), CheckShape(header.rows, header.dimension)));
  FIRTH_ASSIGN_OR_RETURN(const bool binary, RowsAreBinary(input, header.dimension));
  RowCollector rows(header.dimension);
  FIRTH_RETURN_IF_ERROR(binary ? ReadBinaryRows(input, rows) : ReadTextRows(input, rows));
  if (rows.rows_seen() != header.rows) {
    return Invalid("{}:1: the header promises {} rows, but the file holds {}", input.name(),
                   header.rows, rows.rows_seen());
  }
  return std::move(rows).Finish(input.name(), binary ? "word2vec-binary" : "word2vec", reporter);
}

}  // namespace

StatusOr<Space> ImportVectors(Input& input, Reporter& reporter) {
  FIRTH_ASSIGN_OR_RETURN(const std::string_view start, input.Peek(8));
  if (StartsLikeFastText(start)) return ReadFastText(input, reporter);
  FIRTH_ASSIGN_OR_RETURN(const std::string_view first, NextRow(input));
  if (first.empty()) return Invalid("{} holds no vectors", input.name());
  if (const auto header = ParseHeader(first)) return ReadWord2Vec(input, *header, reporter);
  const size_t dimension = CountValues(first);
  if (dimension == 0) {
    return Invalid(
        "{}: expected 'ROWS DIMENSION', or a word and its values with spaces between them and "
        "decimal points, but found {}",
        input.place(), Quoted(first));
  }
  FIRTH_RETURN_IF_ERROR(At(input.place(), CheckShape(0, dimension)));
  RowCollector rows(dimension);
  FIRTH_RETURN_IF_ERROR(AddTextRow(input, first, rows));
  FIRTH_RETURN_IF_ERROR(ReadTextRows(input, rows));
  return std::move(rows).Finish(input.name(), "glove", reporter);
}

StatusOr<Space> ImportVectors(const fs::path& path, Reporter& reporter) {
  Space space;
  FIRTH_RETURN_IF_ERROR(ReadOneInput(path, [&](Input& input) {
    FIRTH_ASSIGN_OR_RETURN(space, ImportVectors(input, reporter));
    return OkStatus();
  }));
  return space;
}

}  // namespace firth
