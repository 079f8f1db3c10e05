#include "lib/store/part_file.h"

#include <algorithm>
#include <bit>
#include <vector>

#include <absl/strings/ascii.h>
#include <rocksdb/sst_file_writer.h>

#include "lib/base/rounding.h"
#include "lib/store/mapped_part.h"
#include "lib/store/rocksdb_options.h"

namespace firth {
namespace {

// Puts each value in a block of its own, where the table format fixes its place in the file: after
// three varints and the key, and before the block's restart list and trailer.
class AligningWriter {
 public:
  explicit AligningWriter(std::string prefix)
      : prefix_(std::move(prefix)),
        // The pages stay cached: a server is about to read them.
        writer_(rocksdb::EnvOptions(options_), options_, nullptr, false) {}

  Status Open(const fs::path& path) { return WriteResult(writer_.Open(path)); }
  Status Finish() { return WriteResult(writer_.Finish()); }

  Status Put(const std::string& key, std::string_view value) {
    FIRTH_RETURN_IF_ERROR(WriteResult(writer_.Put(prefix_ + key, {value.data(), value.size()})));
    if (writer_.FileSize() != block_start_)
      return absl::InternalError("this release of RocksDB lays out its tables differently");
    block_start_ += BlockBytes(key, value.size());
    return OkStatus();
  }

  // Puts KEY.pad and then KEY.value, and returns the place of the latter's bytes.
  StatusOr<uint64_t> PutAligned(const std::string& key, std::string_view value, size_t alignment) {
    const std::string pad_key = key + ".pad";
    const std::string value_key = key + ".value";
    size_t padding = 0;
    const auto place = [&] {
      return block_start_ + BlockBytes(pad_key, padding) + HeadBytes(value_key, value.size());
    };
    // The padding's own varint takes up some of the gap. A gap at a varint's limit needs another
    // try.
    const auto gap = [&] { return RoundUp(place(), alignment) - place(); };
    padding = gap() + 1 - VarintBytes(gap());
    while (gap() != 0) padding += gap();
    const uint64_t offset = place();
    FIRTH_RETURN_IF_ERROR(Put(pad_key, std::string(padding, '\0')));
    FIRTH_RETURN_IF_ERROR(Put(value_key, value));
    return offset;
  }

 private:
  static size_t VarintBytes(size_t number) { return CeilDiv(std::bit_width(number | 1), 7); }

  size_t HeadBytes(const std::string& key, size_t value_bytes) const {
    constexpr size_t kSequenceBytes = 8;
    const size_t key_bytes = prefix_.size() + key.size() + kSequenceBytes;
    return VarintBytes(0) + VarintBytes(key_bytes) + VarintBytes(value_bytes) + key_bytes;
  }
  size_t BlockBytes(const std::string& key, size_t value_bytes) const {
    constexpr size_t kRestartBytes = 8;
    constexpr size_t kTrailerBytes = 5;
    return HeadBytes(key, value_bytes) + value_bytes + kRestartBytes + kTrailerBytes;
  }

  const std::string prefix_;
  const rocksdb::Options options_ = PinnedOptions(/*block_bytes=*/1);
  rocksdb::SstFileWriter writer_;
  uint64_t block_start_ = 0;
};

Status CheckKeyName(const std::string& name) {
  const auto allowed = [](char c) {
    return absl::ascii_isalnum(c) || c == '.' || c == '_' || c == '-';
  };
  if (!name.empty() && std::ranges::all_of(name, allowed)) return OkStatus();
  return Invalid("'{}' cannot name a part or an array", name);
}

// Returns the array's line of the directory.
StatusOr<std::string> PutArray(AligningWriter& writer, const std::string& name,
                               std::string_view bytes) {
  std::string line = fmt::format("{} {}", name, bytes.size());
  for (size_t at = 0; at < bytes.size(); at += kPieceBytes) {
    FIRTH_ASSIGN_OR_RETURN(
        const uint64_t offset,
        writer.PutAligned(fmt::format("{}/{:010}", name, at / kPieceBytes),
                          bytes.substr(at, kPieceBytes), AlignmentOf(bytes.size())));
    line += fmt::format(" {}", offset);
  }
  return line + '\n';
}

}  // namespace

Status WritePartFile(const fs::path& path, const std::string& name, const Part& part) {
  FIRTH_RETURN_IF_ERROR(CheckKeyName(name));
  if (LinkMappedPart(name, part, path)) return OkStatus();
  std::vector<std::string> names;
  for (const auto& [array_name, array] : part.arrays()) {
    FIRTH_RETURN_IF_ERROR(CheckKeyName(array_name));
    names.push_back(array_name);
  }
  std::ranges::sort(names, {}, [](const std::string& array_name) { return array_name + '/'; });

  AligningWriter writer(KeyPrefixOf(name));
  FIRTH_RETURN_IF_ERROR(writer.Open(path));
  std::string directory;
  std::vector<uint64_t> checksums;
  for (const std::string& array_name : names) {
    const std::span<const std::byte> bytes = part.arrays().at(array_name).span();
    for (size_t page = 0; page < CeilDiv(bytes.size(), kCheckedPageBytes); ++page)
      checksums.push_back(PageChecksum(bytes, page));
    FIRTH_ASSIGN_OR_RETURN(const std::string line, PutArray(writer, array_name, BytesOf(bytes)));
    directory += line;
  }
  FIRTH_ASSIGN_OR_RETURN(const std::string first_line,
                         PutArray(writer, kChecksumsName, BytesOf(std::span(checksums))));
  FIRTH_RETURN_IF_ERROR(writer.Put(kDirectoryName, first_line + directory));
  return writer.Finish();
}

}  // namespace firth
