#include "lib/formats/import.h"

#include <algorithm>
#include <cstring>

#include "lib/base/input.h"
#include "lib/formats/fasttext.h"
#include "lib/formats/row_collector.h"
#include "lib/formats/text_row.h"
#include "lib/records/foreign_formats.h"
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

// How many values the next few lines have.
struct Dimensions {
  size_t usual = 0;  // The commonest, and of those the first.
  bool by_majority = false;
  bool agree = false;  // There are several, and all have as many.
};

StatusOr<Dimensions> SampleDimensions(Input& input) {
  constexpr size_t kSampledRows = 9;
  std::vector<size_t> counts;
  for (size_t from = 0; counts.size() < kSampledRows && from < kMaxRowBytes;) {
    FIRTH_ASSIGN_OR_RETURN(const std::string_view line, input.PeekLine(from, kMaxRowBytes));
    if (line.empty()) break;
    from += line.size();
    if (!Trim(line).empty()) counts.push_back(CountValues(line));
  }
  if (counts.empty()) return Dimensions{};
  const auto votes = [&](size_t count) {
    return static_cast<size_t>(std::ranges::count(counts, count));
  };
  const size_t usual = *std::ranges::max_element(counts, {}, votes);
  return Dimensions{usual, 2 * votes(usual) > kSampledRows,
                    counts.size() > 1 && votes(usual) == counts.size()};
}

class RowReader {
 public:
  RowReader(Input& input, size_t dimension, const ImportOptions& options)
      : input_(input), options_(options), rows_(dimension) {}

  // Only where the dimension is known can "route 66" be told from a value too many.
  Status ReadText(bool dimension_is_known) {
    for (;;) {
      FIRTH_ASSIGN_OR_RETURN(const std::string_view line, NextRow(input_));
      if (line.empty()) break;
      const StatusOr<TextRow> row = ParseTextRow(line, rows_.next());
      Status status = row.status();
      if (row.ok() && row->in_doubt && !dimension_is_known) {
        status = Invalid("expected {} values, found {}", rows_.next().size(), CountValues(line));
      } else if (row.ok()) {
        if (row->in_doubt && in_doubt_++ == 0)
          first_in_doubt_ = fmt::format("{}: {}", input_.place(), Quoted(row->word));
        status = rows_.Commit(row->word);
      }
      if (!status.ok()) FIRTH_RETURN_IF_ERROR(BadRow(At(input_.place(), status)));
    }
    return OkStatus();
  }

  Status ReadBinary() {
    const size_t vector_bytes = rows_.next().size_bytes();
    const auto place = [&] {
      return fmt::format("{}: row {}, at offset {}", input_.name(), rows_seen() + 1,
                         input_.offset());
    };
    for (;;) {
      FIRTH_ASSIGN_OR_RETURN(const std::string_view bytes,
                             input_.Peek(kMaxWordBytes + 2 + vector_bytes));
      if (bytes.empty()) return OkStatus();
      if (IsAsciiSpace(bytes[0])) {  // Some writers end each vector with a newline.
        input_.Skip(1);
        continue;
      }
      const std::string_view word = bytes.substr(0, std::min(bytes.find(' '), kMaxWordBytes + 1));
      const size_t row_bytes = word.size() + 1 + vector_bytes;
      if (bytes.size() < row_bytes)
        return BadRow(
            Invalid("{}: the file is cut short inside the vector of {}", place(), Quoted(word)));
      std::memcpy(rows_.next().data(), bytes.data() + word.size() + 1, vector_bytes);
      if (const Status status = rows_.Commit(word); !status.ok())
        FIRTH_RETURN_IF_ERROR(BadRow(At(place(), status)));
      input_.Skip(row_bytes);
    }
  }

  uint64_t rows_seen() const { return rows_.rows_seen() + skipped_; }

  StatusOr<Space> Finish(std::string format, Reporter& reporter) && {
    if (2 * skipped_ > rows_seen()) return Invalid("most rows are bad, from {}", first_skipped_);
    if (2 * in_doubt_ > rows_seen())
      return Invalid("most rows have a value too many, from {}", first_in_doubt_);
    if (skipped_ > 0)
      reporter.Note(fmt::format("bad rows, skipped: {}, such as {}", skipped_, first_skipped_));
    if (in_doubt_ > 0)
      reporter.Note(
          fmt::format("words that end in a number: {}, such as {}", in_doubt_, first_in_doubt_));
    return std::move(rows_).Finish(input_.name(), std::move(format), reporter);
  }

 private:
  Status BadRow(const Status& error) {
    if (!options_.skip_bad_rows)
      return Invalid("{}; --skip-bad-rows leaves out such rows", MessageOf(error));
    if (skipped_++ == 0) first_skipped_ = MessageOf(error);
    return OkStatus();
  }

  Input& input_;
  const ImportOptions& options_;
  RowCollector rows_;
  uint64_t skipped_ = 0;
  std::string first_skipped_;
  uint64_t in_doubt_ = 0;
  std::string first_in_doubt_;
};

StatusOr<Space> ReadWord2Vec(Input& input, Header header, const ImportOptions& options,
                             Reporter& reporter) {
  const std::string place = input.place();
  FIRTH_RETURN_IF_ERROR(
      At(place, CheckShape(options.ignore_header ? 0 : header.rows, header.dimension)));
  FIRTH_ASSIGN_OR_RETURN(const bool binary, RowsAreBinary(input, header.dimension));
  if (!binary) {
    FIRTH_ASSIGN_OR_RETURN(const Dimensions seen, SampleDimensions(input));
    if (options.ignore_header && seen.usual > 0) header.dimension = seen.usual;
    FIRTH_RETURN_IF_ERROR(At(place, CheckShape(0, header.dimension)));
    if (seen.usual != header.dimension && seen.usual > 0 && seen.agree) {
      return Invalid(
          "{}: the header promises {} values in a row, but the first rows have {}; "
          "--ignore-header goes by the rows",
          place, header.dimension, seen.usual);
    }
  }
  RowReader reader(input, header.dimension, options);
  FIRTH_RETURN_IF_ERROR(binary ? reader.ReadBinary() : reader.ReadText(true));
  if (reader.rows_seen() != header.rows) {
    const std::string miscount =
        fmt::format("{}: the header promises {} rows, but the file holds {}", place, header.rows,
                    reader.rows_seen());
    if (!options.ignore_header)
      return Invalid("{}; if the file is whole, --ignore-header goes by the rows", miscount);
    reporter.Note(miscount);
  }
  return std::move(reader).Finish(binary ? "word2vec-binary" : "word2vec", reporter);
}

StatusOr<Space> ReadVectors(Input& input, const ImportOptions& options, Reporter& reporter) {
  FIRTH_ASSIGN_OR_RETURN(const std::string_view start, input.Peek(8));
  if (StartsLikeFastText(start)) return ReadFastText(input, reporter);
  std::string first;
  while (first.empty()) {
    FIRTH_ASSIGN_OR_RETURN(const std::string_view line, input.PeekLine(0, kMaxRowBytes));
    if (line.empty()) return Invalid("{} holds no vectors", input.name());
    first = Trim(line);
    if (first.empty() || ParseHeader(first))
      FIRTH_RETURN_IF_ERROR(input.ReadLine(kMaxRowBytes).status());
  }
  if (const auto header = ParseHeader(first))
    return ReadWord2Vec(input, *header, options, reporter);
  FIRTH_ASSIGN_OR_RETURN(const Dimensions seen, SampleDimensions(input));
  const std::string place = fmt::format("{}:{}", input.name(), input.line() + 1);
  if (seen.usual == 0) {
    return Invalid(
        "{}: expected 'ROWS DIMENSION', or a word and its values with spaces between them and "
        "decimal points, but found {}",
        place, Quoted(first));
  }
  FIRTH_RETURN_IF_ERROR(At(place, CheckShape(0, seen.usual)));
  RowReader reader(input, seen.usual, options);
  FIRTH_RETURN_IF_ERROR(reader.ReadText(seen.by_majority));
  return std::move(reader).Finish("glove", reporter);
}

}  // namespace

StatusOr<Space> ImportVectors(const fs::path& path, Reporter& reporter,
                              const ImportOptions& options) {
  Space space;
  const auto read = [&](Input& input) {
    FIRTH_ASSIGN_OR_RETURN(space, ReadVectors(input, options, reporter));
    return OkStatus();
  };
  FIRTH_RETURN_IF_ERROR(ReadOneFile(
      path, {.include = options.include}, "choose one with --include NAME", [&](Input& bytes) {
        FIRTH_ASSIGN_OR_RETURN(const auto foreign, IdentifyForeign(bytes));
        return foreign ? foreign->Refusal(bytes.name()) : ReadDecoded(bytes, "", read);
      }));
  return space;
}

}  // namespace firth
