// Kept fields, indexed for filters.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include <google/protobuf/struct.pb.h>

#include "lib/base/status.h"
#include "lib/space/part.h"
#include "lib/text/lexicon.h"

namespace firth {

// A value as filters compare it. Numbers come before texts.
using FilterValue = std::variant<double, std::string>;

// Text that spells a number is that number, since a table's cells have no types. But "007" and a
// long run of digits are codes, and stay text. Nothing for null, a list, an object or NaN.
std::optional<FilterValue> KeyOf(const google::protobuf::Value& value);

// What one field's value must be.
struct FieldTest {
  struct Bound {
    FilterValue key;
    bool inclusive;
  };

  size_t column;                                  // Its place among the kept fields.
  std::vector<std::vector<FilterValue>> choices;  // It is in each of these.
  std::vector<Bound> lower;
  std::vector<Bound> upper;
};

// One field of each passage, as codes: places in the sorted list of its distinct values.
class Column {
 public:
  // The codes that pass a test.
  struct Codes {
    uint32_t first = 0;
    uint32_t end = 0;
    std::optional<std::vector<uint32_t>> among;  // Ascending.
  };

  class Builder {
   public:
    // Adds the next passage's value, which is null if it has none.
    void Add(const google::protobuf::Value* value);
    void Save(const std::string& name, Part& part) const;

   private:
    std::vector<FilterValue> keys_;
    std::vector<uint64_t> starts_ = {0};
  };

  static StatusOr<Column> Open(const Part& part, const std::string& name);

  Codes CodesFor(const FieldTest& test) const;
  bool Passes(uint32_t passage, const Codes& codes) const;

 private:
  // The first code whose value is not below `key` or, if `after`, is above it.
  uint32_t CodeFrom(const FilterValue& key, bool after) const;

  Array<double> numbers_;
  Lexicon texts_;
  Array<uint64_t> starts_;
  Array<uint32_t> codes_;
};

}  // namespace firth
