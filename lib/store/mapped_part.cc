#include "lib/store/mapped_part.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <deque>
#include <iterator>
#include <sstream>
#include <vector>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "lib/base/machine.h"
#include "lib/base/parallel.h"
#include "lib/store/part_file.h"

namespace firth {
namespace {

// A line of a part's directory.
struct Extent {
  std::string name;
  uint64_t bytes = 0;
  std::vector<uint64_t> offsets;  // Of each piece in the file.
};

struct MappedFile;

// The pieces of one array, side by side in the address space.
class MappedArray : public ArraySource {
 public:
  MappedArray(const MappedFile& file, std::string name) : file_(file), name_(std::move(name)) {}
  MappedArray(const MappedArray&) = delete;
  ~MappedArray() override {
    if (!reserved_.empty()) munmap(reserved_.data(), reserved_.size());
  }

  Status Map(const File& file, const Extent& extent);
  // Takes its checksums from the front of `checksums`.
  bool TakeChecksums(std::span<const uint64_t>& checksums);

  void Check(std::span<const std::byte> bytes) const override;
  bool verified() const override { return verified_.load(std::memory_order_relaxed); }
  // Verifies it all, unless that is `known` to be done, and readies it for many queries.
  Status PrepareToServe(bool known) const;

  const MappedFile& file() const { return file_; }
  const std::string& name() const { return name_; }
  std::span<const std::byte> bytes() const { return bytes_; }

 private:
  void CheckPages(size_t first, size_t end) const;

  const MappedFile& file_;
  const std::string name_;
  std::span<std::byte> reserved_;
  std::span<const std::byte> bytes_;
  std::span<const uint64_t> checksums_;
  // Two threads may both check a page, which does no harm.
  mutable std::vector<std::atomic<bool>> page_verified_;
  mutable std::atomic<bool> verified_ = false;
};

struct MappedFile {
  std::string Damage(std::string_view reason) const {
    return fmt::format("{} is damaged or unreadable: {} {}", path.parent_path().string(),
                       path.filename().string(), reason);
  }

  fs::path path;
  std::string part;
  FileIdentity identity;
  std::deque<MappedArray> arrays;  // The checksums, then the part's own.
};

Status MappedArray::Map(const File& file, const Extent& extent) {
  if (extent.offsets.size() != CeilDiv(extent.bytes, kPieceBytes))
    return absl::DataLossError(file_.Damage("has a bad directory"));
  if (extent.bytes == 0) return OkStatus();
  const size_t page = sysconf(_SC_PAGESIZE);
  const size_t alignment = std::max(page, AlignmentOf(extent.bytes));
  const size_t lead = extent.offsets[0] % page;
  const size_t length = RoundUp(lead + extent.bytes, page) + alignment - page;
  void* range = mmap(nullptr, length, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (range == MAP_FAILED) return SystemError("cannot map " + file_.path.string());
  reserved_ = {static_cast<std::byte*>(range), length};
  std::byte* start = reserved_.data() + -reinterpret_cast<uintptr_t>(range) % alignment;
  for (size_t at = 0; const uint64_t offset : extent.offsets) {
    const size_t bytes = std::min(kPieceBytes, extent.bytes - at);
    // Reading past the end of a mapped file would be fatal.
    if (offset + bytes > file_.identity.bytes)
      return absl::DataLossError(file_.Damage("is cut short"));
    if (mmap(start + at, lead + bytes, PROT_READ, MAP_SHARED | MAP_FIXED, file.descriptor(),
             offset - lead) == MAP_FAILED)
      return SystemError("cannot map " + file_.path.string());
    at += bytes;
  }
  bytes_ = {start + lead, extent.bytes};
  return OkStatus();
}

bool MappedArray::TakeChecksums(std::span<const uint64_t>& checksums) {
  const size_t pages = CeilDiv(bytes_.size(), kCheckedPageBytes);
  if (pages > checksums.size()) return false;
  checksums_ = checksums.first(pages);
  checksums = checksums.subspan(pages);
  page_verified_ = std::vector<std::atomic<bool>>(pages);
  return true;
}

void MappedArray::CheckPages(size_t first, size_t end) const {
  for (size_t page = first; page < end; ++page) {
    if (page_verified_[page].load(std::memory_order_relaxed)) continue;
    if (PageChecksum(bytes_, page) != checksums_[page]) {
      throw DamagedError(file_.Damage(
          fmt::format("fails its checksum at byte {} of {}", page * kCheckedPageBytes, name_)));
    }
    page_verified_[page].store(true, std::memory_order_relaxed);
  }
}

void MappedArray::Check(std::span<const std::byte> bytes) const {
  if (verified() || bytes.empty()) return;
  if (bytes.size() < bytes_.size()) {
    const size_t at = bytes.data() - bytes_.data();
    return CheckPages(at / kCheckedPageBytes, CeilDiv(at + bytes.size(), kCheckedPageBytes));
  }
  constexpr size_t kPagesPerTask = 1024;
  ParallelFor(AvailableCores(), checksums_.size(), kPagesPerTask,
              [&](size_t first, size_t end) { CheckPages(first, end); });
  verified_ = true;
}

Status MappedArray::PrepareToServe(bool known) const {
  const auto advise = [&](int advice) { madvise(reserved_.data(), reserved_.size(), advice); };
  // What has to come from the disk now comes in huge pages, which are also cheaper to read later.
  const bool huge = !known && AlignmentOf(bytes_.size()) == kHugePageBytes;
  if (huge) advise(MADV_HUGEPAGE);
  verified_ = known;
  FIRTH_RETURN_IF_ERROR(CatchDamage([&] {
    Check(bytes_);
    return OkStatus();
  }));
  // A matrix's values are read a row here and a row there. Once memory is short, reading around
  // each would fetch hundreds of times the row, and push out the codes that every search scans.
  if (name_.ends_with(".values")) {
    if (huge) advise(MADV_NOHUGEPAGE);
    advise(MADV_RANDOM);
  }
  return OkStatus();
}

std::vector<Extent> ParseDirectory(const std::string& directory) {
  std::vector<Extent> extents;
  std::istringstream lines(directory);
  for (std::string line; std::getline(lines, line);) {
    std::istringstream fields(line);
    Extent& extent = extents.emplace_back();
    fields >> extent.name >> extent.bytes;
    extent.offsets.assign(std::istream_iterator<uint64_t>(fields), {});
  }
  return extents;
}

}  // namespace

uint64_t PageChecksum(std::span<const std::byte> array, size_t page) {
  const std::span<const std::byte> rest = array.subspan(page * kCheckedPageBytes);
  return XXH3_64bits(rest.data(), std::min(rest.size(), kCheckedPageBytes));
}

StatusOr<FileIdentity> FileIdentity::Of(const File& file) {
  struct stat facts = {};
  if (fstat(file.descriptor(), &facts) != 0) return SystemError("cannot examine a stored file");
  return FileIdentity{facts.st_dev, facts.st_ino, static_cast<uint64_t>(facts.st_size),
                      facts.st_mtim.tv_sec * 1'000'000'000 + facts.st_mtim.tv_nsec};
}

StatusOr<FileIdentity> FileIdentity::Of(const fs::path& path) {
  FIRTH_ASSIGN_OR_RETURN(const File file, File::Open(path, O_PATH));
  return Of(file);
}

bool VerifiedFiles::Has(const FileIdentity& file) const {
  const MutexLock lock(mutex_);
  const auto [first, end] = files_.equal_range(file);
  return std::any_of(first, end, [](const auto& entry) { return !entry.second.expired(); });
}

void VerifiedFiles::Add(const FileIdentity& file, const std::shared_ptr<const void>& mapping) {
  const MutexLock lock(mutex_);
  std::erase_if(files_, [](const auto& entry) { return entry.second.expired(); });
  files_.emplace(file, mapping);
}

StatusOr<Part> MapPart(const fs::path& path, const std::string& name, const std::string& directory,
                       Verification verification) {
  FIRTH_ASSIGN_OR_RETURN(const File file, File::Open(path, O_RDONLY));
  const auto mapped = std::make_shared<MappedFile>();
  mapped->path = path;
  mapped->part = name;
  FIRTH_ASSIGN_OR_RETURN(mapped->identity, FileIdentity::Of(file));
  const bool known = verification.known != nullptr && verification.known->Has(mapped->identity);
  Part part;
  std::span<const uint64_t> checksums;
  for (const Extent& extent : ParseDirectory(directory)) {
    MappedArray& array = mapped->arrays.emplace_back(*mapped, extent.name);
    FIRTH_RETURN_IF_ERROR(array.Map(file, extent));
    if (extent.name == kChecksumsName) {
      // They need no check of their own: a damaged one fails its page.
      checksums = Array<std::byte>(array.bytes(), nullptr).As<uint64_t>().span();
      continue;
    }
    if (!array.TakeChecksums(checksums))
      return absl::DataLossError(mapped->Damage("has too few checksums"));
    if (!verification.lazy) FIRTH_RETURN_IF_ERROR(array.PrepareToServe(known));
    part.Put(extent.name, Array<std::byte>(array.bytes(), mapped, &array));
  }
  if (verification.known != nullptr && !verification.lazy)
    verification.known->Add(mapped->identity, mapped);
  return part;
}

bool LinkMappedPart(const std::string& name, const Part& part, const fs::path& path) {
  const MappedFile* file = nullptr;
  for (const auto& [array_name, array] : part.arrays()) {
    const auto* source = dynamic_cast<const MappedArray*>(array.source());
    if (source == nullptr || source->name() != array_name ||
        source->bytes().size() != array.size() || (file != nullptr && file != &source->file()))
      return false;
    file = &source->file();
  }
  if (file == nullptr || file->part != name || file->arrays.size() != part.arrays().size() + 1 ||
      link(file->path.c_str(), path.c_str()) != 0)
    return false;
  // Another file may have taken the name since.
  if (FileIdentity::Of(path).value_or(FileIdentity()) == file->identity) return true;
  unlink(path.c_str());
  return false;
}

}  // namespace firth
