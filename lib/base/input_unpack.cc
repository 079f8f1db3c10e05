#include "lib/base/input_unpack.h"

#include <algorithm>
#include <array>
#include <clocale>
#include <memory>

#include <absl/cleanup/cleanup.h>
#include <archive.h>
#include <archive_entry.h>
#include <zlib.h>
#include <zstd.h>

namespace firth {
namespace {

using namespace std::string_view_literals;

constexpr size_t kPackedBlockBytes = size_t{1} << 16;

Status Damaged(const Input& packed, const char* reason) {
  return Invalid("{}: damaged or cut short: {}", packed.name(),
                 reason != nullptr ? reason : "cannot decompress");
}

bool IsGzip(std::string_view start) { return start.starts_with("\x1F\x8B"); }
// pzstd starts with a frame that is to be skipped.
bool IsZstd(std::string_view start) {
  return start.starts_with("\x28\xB5\x2F\xFD") || start.starts_with("P*M\x18");
}

Status VisitToEnd(const Input& packed, Input::Source source, InputVisitor visit) {
  Input input(packed.name(), std::move(source));
  FIRTH_RETURN_IF_ERROR(visit(input));
  for (;;) {
    FIRTH_ASSIGN_OR_RETURN(const std::string_view rest, input.Peek(kPackedBlockBytes));
    if (rest.empty()) return OkStatus();
    input.Skip(rest.size());
  }
}

// libarchive does not check gzip's CRC.
Status ReadGzip(Input& packed, InputVisitor visit) {
  z_stream stream{};
  if (inflateInit2(&stream, MAX_WBITS + 16) != Z_OK) throw std::bad_alloc();
  const absl::Cleanup end = [&] { inflateEnd(&stream); };
  bool between_members = false;
  const auto read = [&](std::span<char> out) -> StatusOr<size_t> {
    stream.next_out = reinterpret_cast<Bytef*>(out.data());
    stream.avail_out = out.size();
    while (stream.avail_out == out.size()) {
      FIRTH_ASSIGN_OR_RETURN(const std::string_view bytes, packed.Peek(kPackedBlockBytes));
      if (between_members && !IsGzip(bytes)) break;  // Padding, which gzip ignores too.
      if (between_members) inflateReset(&stream);
      stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(bytes.data()));
      stream.avail_in = bytes.size();
      const int result = inflate(&stream, Z_NO_FLUSH);
      if (result != Z_OK && result != Z_STREAM_END)
        return Damaged(packed, result == Z_BUF_ERROR ? "unexpected end of file" : stream.msg);
      between_members = result == Z_STREAM_END;
      packed.Skip(bytes.size() - stream.avail_in);
    }
    return out.size() - stream.avail_out;
  };
  return VisitToEnd(packed, read, visit);
}

// libarchive refuses the windows of `zstd --long=31`, in which large dumps are published.
Status ReadZstd(Input& packed, InputVisitor visit) {
  const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(),
                                                                     ZSTD_freeDCtx);
  ZSTD_DCtx_setParameter(context.get(), ZSTD_d_windowLogMax,
                         ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
  bool in_frame = true;
  const auto read = [&](std::span<char> out) -> StatusOr<size_t> {
    ZSTD_outBuffer output{out.data(), out.size(), 0};
    while (output.pos == 0) {
      FIRTH_ASSIGN_OR_RETURN(const std::string_view bytes, packed.Peek(kPackedBlockBytes));
      if (bytes.empty() && !in_frame) break;
      ZSTD_inBuffer input{bytes.data(), bytes.size(), 0};
      const size_t result = ZSTD_decompressStream(context.get(), &output, &input);
      if (ZSTD_isError(result))
        return Invalid("{}: cannot decompress: {}", packed.name(), ZSTD_getErrorName(result));
      in_frame = result != 0;
      if (bytes.empty() && output.pos == 0) return Damaged(packed, "unexpected end of file");
      packed.Skip(input.pos);
    }
    return output.pos;
  };
  return VisitToEnd(packed, read, visit);
}

// libarchive, reading from an Input.
class ArchiveReader {
 public:
  explicit ArchiveReader(Input& packed) : packed_(packed) {}

  Status Open(std::initializer_list<int (*)(archive*)> formats) {
    for (const auto support : formats) support(reader_.get());
    const int result = archive_read_open(reader_.get(), this, nullptr, Supply, nullptr);
    return result == ARCHIVE_OK ? OkStatus() : Failure();
  }

  // Null at the end.
  StatusOr<archive_entry*> Next() {
    // libarchive spells names in the thread's locale, and the C locale has only ASCII.
    static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    const absl::Cleanup restore = [before = uselocale(utf8)] { uselocale(before); };
    archive_entry* entry = nullptr;
    const int result = archive_read_next_header(reader_.get(), &entry);
    if (result == ARCHIVE_EOF) return nullptr;
    if (result < ARCHIVE_WARN) return Failure();
    return entry;
  }

  Input::Source EntryBytes() {
    return [this](std::span<char> out) -> StatusOr<size_t> {
      const la_ssize_t count = archive_read_data(reader_.get(), out.data(), out.size());
      if (count < 0) return Failure();
      return static_cast<size_t>(count);
    };
  }

 private:
  static la_ssize_t Supply(archive*, void* context, const void** bytes) {
    ArchiveReader& self = *static_cast<ArchiveReader*>(context);
    const StatusOr<std::string_view> block = self.packed_.Peek(kPackedBlockBytes);
    self.supply_error_ = block.status();
    if (!block.ok()) return ARCHIVE_FATAL;
    self.packed_.Skip(block->size());
    *bytes = block->data();
    return std::ssize(*block);
  }

  Status Failure() {
    if (!supply_error_.ok()) return supply_error_;
    if (archive_read_has_encrypted_entries(reader_.get()) > 0)
      return Invalid("{} has a password: unzip it first", packed_.name());
    return Damaged(packed_, archive_error_string(reader_.get()));
  }

  Input& packed_;
  Status supply_error_;
  std::unique_ptr<archive, decltype(&archive_read_free)> reader_{archive_read_new(),
                                                                 archive_read_free};
};

// Windows writes names in code page 437, and does not say so.
std::string MemberName(archive_entry* entry) {
  const char* spelt = archive_entry_pathname(entry);
  const std::string name = spelt != nullptr ? spelt : "?";
  return Decoded(name, "UTF-8") == name ? name : Decoded(name, "cp437").value_or(name);
}

bool IsZippedDocument(std::string_view start, std::string_view name) {
  constexpr size_t kFirstNameOffset = 30;
  constexpr std::array kFirstNames = {"[Content_Types].xml"sv,  "_rels/"sv,  "docProps/"sv,
                                      "mimetypeapplication/"sv, "xl/work"sv, "word/document"sv};
  constexpr std::array kExtensions = {"docx"sv, "xlsx"sv, "pptx"sv, "odt"sv, "ods"sv,
                                      "epub"sv, "npz"sv,  "pt"sv,   "jar"sv};
  const std::string_view first = start.substr(std::min(kFirstNameOffset, start.size()));
  return std::ranges::count(kExtensions, ExtensionOf(name)) > 0 ||
         std::ranges::any_of(kFirstNames, [&](auto known) { return first.starts_with(known); });
}

}  // namespace

bool IsCompressed(std::string_view start) {
  const bool bzip2 = start.starts_with("BZh") && start.size() > 10 &&
                     (start.substr(4, 6) == "1AY&SY" || start.substr(4, 3) == "\x17rE");
  return bzip2 || IsGzip(start) || IsZstd(start) || start.starts_with("\3757zXZ\0"sv) ||
         start.starts_with("\x04\"M\x18") || start.starts_with("\x02!L\x18");
}

Status ReadDecompressed(Input& packed, InputVisitor visit) {
  FIRTH_ASSIGN_OR_RETURN(const std::string_view start, packed.Peek(4));
  if (IsGzip(start)) return ReadGzip(packed, visit);
  if (IsZstd(start)) return ReadZstd(packed, visit);
  ArchiveReader reader(packed);
  FIRTH_RETURN_IF_ERROR(
      reader.Open({archive_read_support_filter_bzip2, archive_read_support_filter_xz,
                   archive_read_support_filter_lz4, archive_read_support_format_empty,
                   archive_read_support_format_raw}));
  FIRTH_ASSIGN_OR_RETURN(const archive_entry* entry, reader.Next());
  return entry == nullptr ? OkStatus() : VisitToEnd(packed, reader.EntryBytes(), visit);
}

bool IsArchive(std::string_view start, std::string_view name) {
  if (start.starts_with("PK\3\4")) return !IsZippedDocument(start, name);
  constexpr size_t kTarMagicOffset = 257;
  if (start.size() < kPackedSignatureBytes || start.find('\0') == start.npos) return false;
  return start.substr(kTarMagicOffset).starts_with("ustar") || ExtensionOf(name) == "tar";
}

Status ForEachMember(Input& packed, InputVisitor visit) {
  ArchiveReader reader(packed);
  FIRTH_RETURN_IF_ERROR(
      reader.Open({archive_read_support_format_zip, archive_read_support_format_tar}));
  for (;;) {
    FIRTH_ASSIGN_OR_RETURN(archive_entry * entry, reader.Next());
    if (entry == nullptr) return OkStatus();
    if (archive_entry_filetype(entry) != AE_IFREG) continue;
    Input member(packed.name() + '/' + MemberName(entry), reader.EntryBytes());
    FIRTH_RETURN_IF_ERROR(visit(member));
  }
}

}  // namespace firth
