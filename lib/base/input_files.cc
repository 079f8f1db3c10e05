// Opens paths as Inputs: folders, archives, compression and encodings.
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <memory>
#include <vector>

#include <archive.h>
#include <archive_entry.h>
#include <unicode/ucnv.h>
#include <zlib.h>

#include "lib/base/input.h"

namespace firth {
namespace {

bool IsHidden(const fs::path& relative) {
  return std::ranges::any_of(relative, [](const fs::path& part) {
    return part == "__MACOSX" || (part.native().starts_with('.') && part != "." && part != "..");
  });
}

Status VisitConverted(Input& raw, const char* encoding, InputVisitor visit) {
  UErrorCode error = U_ZERO_ERROR;
  const icu::LocalUConverterPointer from(ucnv_open(encoding, &error));
  const icu::LocalUConverterPointer to(ucnv_open("UTF-8", &error));
  if (U_FAILURE(error)) return Invalid("unknown encoding '{}': try one like latin1", encoding);
  std::array<UChar, 1024> pivot{};
  UChar* pivot_source = pivot.data();
  UChar* pivot_target = pivot.data();
  Input converted(raw.name(), [&](std::span<char> out) -> StatusOr<size_t> {
    char* target = out.data();
    for (bool last = false; target == out.data() && !last;) {
      // No encoding turns a byte into more than three bytes of UTF-8.
      FIRTH_ASSIGN_OR_RETURN(const std::string_view bytes, raw.Peek(out.size() / 4));
      const char* source = bytes.data();
      last = bytes.empty();
      ucnv_convertEx(to.getAlias(), from.getAlias(), &target, out.data() + out.size(), &source,
                     source + bytes.size(), pivot.data(), &pivot_source, &pivot_target,
                     pivot.data() + pivot.size(), false, last, &error);
      if (U_FAILURE(error))
        return Invalid("{}: not {}: {}", raw.name(), encoding, u_errorName(error));
      raw.Skip(source - bytes.data());
    }
    return static_cast<size_t>(target - out.data());
  });
  return visit(converted);
}

Status VisitDecoded(Input& raw, const std::string& encoding, InputVisitor visit) {
  FIRTH_ASSIGN_OR_RETURN(const std::string_view start, raw.Peek(4));
  UErrorCode error = U_ZERO_ERROR;
  int32_t mark_bytes = 0;
  const char* marked = ucnv_detectUnicodeSignature(start.data(), start.size(), &mark_bytes, &error);
  raw.Skip(mark_bytes);
  if (marked == nullptr) {
    return encoding.empty() ? visit(raw) : VisitConverted(raw, encoding.c_str(), visit);
  }
  return std::string_view(marked) == "UTF-8" ? visit(raw) : VisitConverted(raw, marked, visit);
}

// libarchive does not check gzip's CRC, so zlib reads first. It passes other bytes through.
struct Gunzipper {
  static la_ssize_t Read(archive* reader, void* self, const void** bytes) {
    auto& [file, buffer] = *static_cast<Gunzipper*>(self);
    *bytes = buffer.data();
    const int count = gzread(file.get(), buffer.data(), buffer.size());
    int error = Z_OK;
    const std::string reason = gzerror(file.get(), &error);
    if (error == Z_OK) return count;
    // zlib starts its message with the descriptor.
    archive_set_error(reader, EIO, "%s", reason.substr(reason.find(' ') + 1).c_str());
    return ARCHIVE_FATAL;
  }

  std::unique_ptr<gzFile_s, decltype(&gzclose)> file;
  std::array<char, 1 << 16> buffer;
};

Status VisitFile(const fs::path& path, const std::string& encoding, InputVisitor visit) {
  FIRTH_ASSIGN_OR_RETURN(const File file, File::Open(path, O_RDONLY));
  const std::string name = path == "-" ? "standard input" : path.string();
  Gunzipper source{{gzdopen(dup(file.descriptor()), "r"), gzclose}};
  if (!source.file) return SystemError("cannot read " + name, errno);
  const std::unique_ptr<archive, decltype(&archive_read_free)> owner(archive_read_new(),
                                                                     archive_read_free);
  archive* reader = owner.get();
  // Named one by one: the "all" calls add formats that prose can resemble, such as uuencode.
  for (const auto support : {archive_read_support_filter_gzip, archive_read_support_filter_bzip2,
                             archive_read_support_filter_xz, archive_read_support_filter_zstd,
                             archive_read_support_filter_lz4, archive_read_support_format_zip,
                             archive_read_support_format_tar, archive_read_support_format_empty,
                             archive_read_support_format_raw}) {
    support(reader);
  }
  const auto failure = [&] {
    const char* reason = archive_error_string(reader);
    return Invalid("{}: damaged or cut short: {}", name, reason ? reason : "cannot decompress");
  };
  if (archive_read_open(reader, &source, nullptr, Gunzipper::Read, nullptr) != ARCHIVE_OK)
    return failure();
  for (archive_entry* entry = nullptr;;) {
    const int result = archive_read_next_header(reader, &entry);
    if (result == ARCHIVE_EOF) break;
    if (result < ARCHIVE_WARN) return failure();
    std::string member_name = name;
    if (archive_format(reader) != ARCHIVE_FORMAT_RAW) {
      const char* member = archive_entry_pathname(entry);  // Null if the locale cannot spell it.
      if (archive_entry_filetype(entry) != AE_IFREG || (member && IsHidden(member))) continue;
      member_name += fmt::format("/{}", member ? member : "?");
    }
    Input input(member_name, [&](std::span<char> out) -> StatusOr<size_t> {
      const la_ssize_t count = archive_read_data(reader, out.data(), out.size());
      if (count < 0) return failure();
      return static_cast<size_t>(count);
    });
    FIRTH_RETURN_IF_ERROR(VisitDecoded(input, encoding, visit));
  }
  // A tar archive ends before the CRC of the gzip stream around it.
  const void* unused = nullptr;
  la_ssize_t count = 1;
  while (count > 0) count = Gunzipper::Read(reader, &source, &unused);
  return count == 0 ? OkStatus() : failure();
}

}  // namespace

Status ForEachInput(const fs::path& path, InputVisitor visit, const std::string& encoding) {
  std::error_code error;
  if (path == "-" || !fs::is_directory(path, error)) return VisitFile(path, encoding, visit);
  std::vector<fs::path> children(fs::directory_iterator(path, error), {});
  if (error) return SystemError("cannot list " + path.string(), error.value());
  std::ranges::sort(children);
  for (const fs::path& child : children) {
    if (!IsHidden(child.filename())) FIRTH_RETURN_IF_ERROR(ForEachInput(child, visit, encoding));
  }
  return OkStatus();
}

Status ReadOneInput(const fs::path& path, InputVisitor visit, const std::string& encoding) {
  std::optional<std::string> first;
  const auto visit_first = [&](Input& input) {
    if (first) return Invalid("expected one file, found {} and {}", *first, input.name());
    first = input.name();
    return visit(input);
  };
  FIRTH_RETURN_IF_ERROR(ForEachInput(path, visit_first, encoding));
  return first ? OkStatus() : Invalid("{} is empty", path.string());
}

}  // namespace firth
