// A RocksDB database that is written once. It holds plain arrays, which a reader copies, and parts,
// which it maps. docs/store.md gives the key layout.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>

#include "lib/base/file.h"
#include "lib/base/matrix.h"
#include "lib/store/mapped_part.h"

namespace rocksdb {
class DB;
}

namespace firth {

// Rows in memory, `stride` bytes apart. They are stored without their padding.
template <typename Byte>
struct RowsOf {
  Byte* data;
  uint64_t rows;
  size_t row_bytes;
  size_t stride;
};
using ArrayView = RowsOf<const char>;
using Arrays = std::map<std::string, ArrayView>;

template <typename Container>
ArrayView ViewOf(const Container& items) {
  constexpr size_t kItem = sizeof(*items.data());
  return {reinterpret_cast<const char*>(items.data()), items.size(), kItem, kItem};
}

inline ArrayView ViewOf(const Matrix& matrix) {
  return {reinterpret_cast<const char*>(matrix.data()), matrix.rows(),
          matrix.columns() * sizeof(float), matrix.stride() * sizeof(float)};
}

// Makes a database in `folder`, closes it and syncs it.
Status WriteDatabase(const fs::path& folder, Arrays arrays, const PartMap& parts = {});

// Reads verify checksums, and anything missing or damaged is DATA_LOSS. Thread-safe.
class Database {
 public:
  static StatusOr<Database> Open(const fs::path& folder);

  bool Has(const std::string& name) const;

  // Fills a std::vector, a std::string or a Buffer.
  template <typename Container>
  Status Read(const std::string& name, Container& items) const {
    constexpr size_t kItem = sizeof(*items.data());
    FIRTH_ASSIGN_OR_RETURN(const Shape shape, ShapeOf(name));
    if constexpr (requires { items.Resize(0); }) {
      items.Resize(shape.rows);
    } else {
      items.resize(shape.rows);
    }
    return ReadInto(name, {reinterpret_cast<char*>(items.data()), shape.rows, kItem, kItem});
  }
  Status Read(const std::string& name, Matrix& matrix) const;

  // Fills rows that already have the stored shape.
  Status ReadInto(const std::string& name, const RowsOf<char>& target) const;

  // The parts need neither this object nor the folder afterwards.
  StatusOr<PartMap> MapParts(Verification verification) const;
  // Reads every byte of every table, padding included, against RocksDB's own checksums.
  Status VerifyTables() const;

  // The size of every table, or of one part's.
  uint64_t TableBytes(const std::string& part = "") const;
  const fs::path& folder() const { return folder_; }
  Status Damaged(std::string_view reason) const;

 private:
  struct Shape {
    uint64_t rows;
    uint64_t row_bytes;
  };

  StatusOr<Shape> ShapeOf(const std::string& name) const;

  std::shared_ptr<rocksdb::DB> db_;
  fs::path folder_;
};

}  // namespace firth
