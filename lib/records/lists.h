// Small inputs: lists of words or ids, and pairs.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "lib/base/file.h"

namespace firth {

// The names that a header or a JSON object may give to one column.
using ColumnNames = std::vector<std::string>;

// Visits the `columns` of each row of a table, JSON Lines or a JSON array, with "FILE:LINE". A
// table with no header that names them has them first, in order. A row that lacks one is an error.
Status ReadColumns(
    const fs::path& path, const std::vector<ColumnNames>& columns,
    absl::FunctionRef<Status(std::span<const std::string> cells, const std::string& place)> visit);

// The items of a list: one to a line, or one column as ReadColumns finds it.
StatusOr<std::vector<std::string>> ReadList(const fs::path& path, const ColumnNames& names);

// A file of texts: every line, blank ones too, or the "text" of each record of CSV or JSON.
StatusOr<std::vector<std::string>> ReadTexts(const fs::path& path);

// A list of words, with or without their counts.
StatusOr<std::vector<std::string>> ReadWordList(const fs::path& path);

}  // namespace firth
