#include <algorithm>

#include "lib/records/csv_reader.h"
#include "lib/records/cutters.h"
#include "lib/text/utf8.h"

namespace firth {

Status CutTableRows(Input& input, size_t least_cells, ChunkWriter& chunks) {
  const FileLayout& file = chunks.file();
  const size_t width = file.columns.size();
  CsvReader reader(input, file.separator);
  std::vector<std::string_view> cells;
  for (;;) {
    FIRTH_ASSIGN_OR_RETURN(const bool more, reader.Next());
    if (!more) return OkStatus();
    // Below the header, "# " is the start of a text.
    if (reader.line() >= file.header_line) reader.skip_remarks = false;
    if (reader.line() <= file.header_line) continue;
    cells = reader.cells();
    if (reader.broken()) {
      FIRTH_RETURN_IF_ERROR(chunks.SkipBadRecord(reader.line(), kOpenQuote));
    } else if (reader.filled() > width || cells.size() < least_cells) {
      FIRTH_RETURN_IF_ERROR(chunks.SkipBadRecord(
          reader.line(), fmt::format("expected {} cells, found {}", width, cells.size())));
    } else {
      cells.resize(width);
      // Files that were joined repeat their header.
      cells[0] = WithoutByteOrderMark(cells[0]);
      if (file.header_line > 0 && std::ranges::equal(cells, file.columns)) continue;
      FIRTH_RETURN_IF_ERROR(chunks.Add({reader.line()}, cells));
    }
  }
}

}  // namespace firth
