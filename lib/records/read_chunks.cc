#include "lib/records/read_chunks.h"

#include <glob.h>
#include <unistd.h>

#include <algorithm>

#include <absl/cleanup/cleanup.h>

#include "lib/records/cutters.h"
#include "lib/records/identify.h"

namespace firth {
namespace {

// A container's command has no shell to expand its globs. A misspelt last path is found before the
// first ones are read.
StatusOr<std::vector<fs::path>> ExpandedPaths(const std::vector<fs::path>& paths) {
  std::vector<fs::path> expanded;
  for (const fs::path& path : paths) {
    if (path == "-" || access(path.c_str(), R_OK) == 0) {
      expanded.push_back(path);
      continue;
    }
    Status absent = SystemError("cannot open " + path.string());
    glob_t matches{};
    const absl::Cleanup release = [&] { globfree(&matches); };
    if (!absl::IsNotFound(absent) || glob(path.c_str(), 0, nullptr, &matches) != 0) return absent;
    expanded.insert(expanded.end(), matches.gl_pathv, matches.gl_pathv + matches.gl_pathc);
  }
  return expanded;
}

class FileCutter {
 public:
  FileCutter(const RecordSource& source, bool in_pieces, Tally& tally, ChunkVisitor consume)
      : source_(source), fields_(source), in_pieces_(in_pieces), tally_(tally), consume_(consume) {}

  Status Read(Input& bytes, bool contained) {
    FileLayout file{bytes.name(), files_++};
    any_contained_ |= contained;
    FIRTH_ASSIGN_OR_RETURN(const auto foreign, IdentifyForeign(bytes));
    if (foreign) return Decline(file, *foreign, contained);
    return ReadDecoded(bytes, source_.encoding, [&](Input& input) {
      FIRTH_ASSIGN_OR_RETURN(const auto other, Identify(input, source_, contained, file));
      return other ? Decline(file, *other, contained) : Cut(input, file, contained);
    });
  }

  // An error for a flag that no file had a use for.
  Status CheckFlags() const {
    if (!any_contained_ && !(source_.include.empty() && source_.exclude.empty())) {
      return Invalid("--include and --exclude {}",
                     files_ == 0 ? "leave no file to read"
                                 : "apply only to the files of folders and archives");
    }
    if (!source_.records_field.empty() && !any_json_ && !source_.fields_may_be_absent)
      return Invalid("--records-field applies only to JSON");
    return OkStatus();
  }

 private:
  Status Decline(const FileLayout& file, const ForeignFormat& format, bool contained) {
    if (!contained) return format.Refusal(file.name);
    tally_.AddSkippedFile(file, format);
    return OkStatus();
  }

  // How many cells a row needs to reach a text, or nothing if no column is a text field.
  std::optional<size_t> CellsToFirstText(const FileLayout& file) const {
    std::optional<size_t> least;
    const auto columns = fields_.Locate(file.columns, file.format);
    for (const std::optional<size_t>& column : std::span(columns).first(fields_.texts())) {
      if (column) least = std::min(least.value_or(SIZE_MAX), *column + 1);
    }
    return least;
  }

  Status Cut(Input& input, const FileLayout& file, bool contained) {
    for (const std::string& column : file.columns) tally_.AddFieldName(column);
    const std::optional<size_t> least_cells = CellsToFirstText(file);
    if (!file.columns.empty() && !least_cells) {
      if (contained) return Decline(file, {"without any of the text fields"}, contained);
      Tally alone(source_);
      for (const std::string& column : file.columns) alone.AddFieldName(column);
      return At(file.name, alone.CheckTextAndId());
    }
    tally_.AddFile(file);
    ChunkWriter chunks(source_, file, tally_, consume_);
    FIRTH_RETURN_IF_ERROR(CutByFormat(input, least_cells.value_or(0), chunks));
    return chunks.Finish();
  }

  Status CutByFormat(Input& input, size_t least_cells, ChunkWriter& chunks) {
    switch (chunks.file().format) {
      case DocumentLayout::kAuto:
      case DocumentLayout::kLines:
        return CutLines(input, in_pieces_, chunks);
      case DocumentLayout::kFiles:
        return CutWholeFile(input, in_pieces_, chunks);
      case DocumentLayout::kJsonLines:
        return CutLines(input, false, chunks);
      case DocumentLayout::kJson:
        any_json_ = true;
        return CutJsonValues(input, source_.records_field, chunks);
      case DocumentLayout::kCsv:
        return CutTableRows(input, least_cells, chunks);
      case DocumentLayout::kHtml:
      case DocumentLayout::kMarkdown:
        return CutWholeFile(input, false, chunks);
      case DocumentLayout::kMediaWiki:
        return CutMediaWikiPages(input, chunks);
      case DocumentLayout::kWikiExtractor:
        break;
    }
    return CutExtractedArticles(input, chunks);
  }

  const RecordSource& source_;
  const Fields fields_;
  const bool in_pieces_;
  Tally& tally_;
  ChunkVisitor consume_;
  uint64_t files_ = 0;
  bool any_contained_ = false;
  bool any_json_ = false;
};

}  // namespace

Status ReadChunks(const RecordSource& source, bool in_pieces, Tally& tally, ChunkVisitor consume) {
  FIRTH_ASSIGN_OR_RETURN(const std::vector<fs::path> paths, ExpandedPaths(source.paths));
  FileCutter cutter(source, in_pieces, tally, consume);
  for (const fs::path& path : paths) {
    FIRTH_RETURN_IF_ERROR(
        ForEachFile(path, {source.include, source.exclude},
                    [&](Input& bytes, bool contained) { return cutter.Read(bytes, contained); }));
  }
  return cutter.CheckFlags();
}

}  // namespace firth
