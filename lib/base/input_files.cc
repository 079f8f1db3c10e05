// Finds the files that a path holds.
#include <fcntl.h>
#include <fnmatch.h>
#include <unistd.h>

#include <algorithm>
#include <vector>

#include <absl/strings/ascii.h>

#include "lib/base/input.h"
#include "lib/base/input_unpack.h"

namespace firth {
namespace {

std::string_view WithoutCompressionEnding(std::string_view name) {
  for (const std::string_view ending : {".gz", ".bz2", ".xz", ".zst", ".zstd", ".lz4"}) {
    if (name.ends_with(ending)) return name.substr(0, name.size() - ending.size());
  }
  return name;
}

bool IsHidden(const fs::path& relative) {
  return std::ranges::any_of(relative, [](const fs::path& part) {
    return part == "__MACOSX" || (part.native().starts_with('.') && part != "." && part != "..");
  });
}

// Without FNM_PATHNAME a star crosses folders, and FNM_LEADING_DIR lets a folder stand for its
// files. `relative` starts with a slash.
bool MatchesAny(const std::vector<std::string>& globs, const std::string& relative) {
  return std::ranges::any_of(globs, [&](std::string glob) {
    for (size_t at = 0; (at = glob.find("**/")) != glob.npos;) glob.erase(at + 1, 2);
    if (glob.ends_with('/')) glob.pop_back();
    const std::string pattern = fmt::format("*/{}", glob.substr(glob.starts_with("./") ? 2 : 0));
    const auto matches = [&](const std::string& path) {
      return fnmatch(pattern.c_str(), path.c_str(), FNM_LEADING_DIR | FNM_CASEFOLD) == 0;
    };
    return matches(relative) || matches(std::string(WithoutCompressionEnding(relative)));
  });
}

class FileWalk {
 public:
  FileWalk(const FileFilter& filter, FileVisitor visit) : filter_(filter), visit_(visit) {}

  // `relative` is empty for the path that was named.
  Status VisitPath(const fs::path& path, const std::string& relative) {
    std::error_code error;
    if (path == "-" || !fs::is_directory(path, error)) return VisitFile(path, relative);
    std::vector<fs::path> children(fs::directory_iterator(path, error), {});
    if (error) return SystemError("cannot list " + path.string(), error.value());
    std::ranges::sort(children);
    for (const fs::path& child : children) {
      const std::string below = relative + '/' + child.filename().string();
      if (!IsLeftOut(below)) FIRTH_RETURN_IF_ERROR(VisitPath(child, below));
    }
    return OkStatus();
  }

 private:
  bool IsLeftOut(const std::string& relative) const {
    return IsHidden(relative) || MatchesAny(filter_.exclude, relative);
  }

  Status VisitFile(const fs::path& path, const std::string& relative) {
    FIRTH_ASSIGN_OR_RETURN(const File file, File::Open(path, O_RDONLY));
    const std::string name = path == "-" ? "standard input" : path.string();
    Input input(name, [&](std::span<char> out) -> StatusOr<size_t> {
      const ssize_t count = TEMP_FAILURE_RETRY(read(file.descriptor(), out.data(), out.size()));
      if (count < 0) return SystemError("cannot read " + name);
      return static_cast<size_t>(count);
    });
    return Unpack(input, relative, 0);
  }

  Status Unpack(Input& input, const std::string& relative, int depth) {
    constexpr int kMaxDepth = 8;
    if (depth > kMaxDepth)
      return Invalid("{} is packed more than {} times over", input.name(), kMaxDepth);
    FIRTH_ASSIGN_OR_RETURN(const std::string_view start, input.Peek(kPackedSignatureBytes));
    if (start.empty()) return OkStatus();
    if (IsCompressed(start))
      return ReadDecompressed(input, [&](Input& in) { return Unpack(in, relative, depth + 1); });
    if (IsArchive(start, input.name())) {
      return ForEachMember(input, [&](Input& member) {
        const std::string below = relative + member.name().substr(input.name().size());
        return IsLeftOut(below) ? OkStatus() : Unpack(member, below, depth + 1);
      });
    }
    const bool contained = !relative.empty();
    if (contained && !filter_.include.empty() && !MatchesAny(filter_.include, relative))
      return OkStatus();
    return visit_(input, contained);
  }

  const FileFilter& filter_;
  FileVisitor visit_;
};

}  // namespace

Status ForEachFile(const fs::path& path, const FileFilter& filter, FileVisitor visit) {
  return FileWalk(filter, visit).VisitPath(path, "");
}

Status ReadOneFile(const fs::path& path, const FileFilter& filter, std::string_view advice,
                   InputVisitor visit) {
  constexpr size_t kMostListed = 20;
  std::vector<std::string> names;
  Status first;  // That there are several files matters more than what is wrong with this one.
  const Status walk = ForEachFile(path, filter, [&](Input& input, bool contained) {
    names.push_back(input.name());
    if (names.size() == 1) first = visit(input);
    if (names.size() == kMostListed) return absl::CancelledError();
    return contained ? OkStatus() : first;
  });
  if (names.size() > 1)
    return Invalid("expected one file, found {}: {}", fmt::join(names, ", "), advice);
  FIRTH_RETURN_IF_ERROR(first);
  FIRTH_RETURN_IF_ERROR(walk);
  if (!names.empty()) return OkStatus();
  if (filter.include.empty()) return Invalid("{} is empty", path.string());
  return Invalid("no file in {} matches {}", path.string(), fmt::join(filter.include, ", "));
}

Status ReadOneInput(const fs::path& path, InputVisitor visit, const std::string& encoding) {
  return ReadOneFile(path, {}, "name one of them",
                     [&](Input& bytes) { return ReadDecoded(bytes, encoding, visit); });
}

std::string ExtensionOf(std::string_view name) {
  std::string extension = fs::path(WithoutCompressionEnding(name)).extension().string();
  absl::AsciiStrToLower(&extension);
  return extension.erase(0, 1);
}

}  // namespace firth
