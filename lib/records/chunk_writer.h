#pragma once

#include <span>

#include "lib/records/chunk.h"
#include "lib/records/tally.h"

namespace firth {

// Gathers one file's records into chunks. It tells another encoding, whose words would be mangled,
// from UTF-8 with a few damaged bytes.
class ChunkWriter {
 public:
  ChunkWriter(const RecordSource& source, FileLayout file, Tally& tally, ChunkVisitor consume);

  // Every record of a file has the same number of cells.
  Status Add(Chunk::Entry entry, std::span<const std::string_view> cells);
  Status Add(Chunk::Entry entry, std::string_view cell) { return Add(entry, std::span(&cell, 1)); }
  // Adds a piece of a text that the next record goes on with.
  Status AddPiece(Chunk::Entry entry, std::string_view piece);
  Status SkipBadRecord(uint64_t line, std::string_view reason);
  Status Finish();

  const FileLayout& file() const { return *chunk_.file; }

 private:
  void Append(Chunk::Entry entry, std::span<const std::string_view> cells);
  Status Flush();
  Status CheckEncoding();
  std::string PlaceOf(size_t offset) const;

  const RecordSource& source_;
  Tally& tally_;
  ChunkVisitor consume_;
  Chunk chunk_;
  uint64_t cut_records_ = 0;
  uint64_t bytes_ = 0;
  uint64_t invalid_ = 0;
  uint64_t multibyte_ = 0;
  std::string first_invalid_;
};

// Whether text with a NUL byte has them where UTF-16 would.
bool ResemblesUtf16(std::string_view text);

}  // namespace firth
