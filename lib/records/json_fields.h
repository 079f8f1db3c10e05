#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lib/records/records.h"

namespace firth {

// Picks fields out of one JSON value, through simdjson. It reads what Python writes too: NaN,
// integers of any size and half a surrogate pair. One thread uses it at a time.
class JsonFields {
 public:
  // A scalar, as a view that lasts until the next Parse.
  struct Item {
    Scalar::Type type;
    std::string_view text;
    double number = 0;
  };
  struct Value {
    std::vector<Item> items;
    bool is_list = false;
    bool present = false;  // Even as null.
  };

  // `keys` are FieldKeys, with dots between the levels. A path through an array gives a list. A
  // value that is no object is the field `whole`.
  JsonFields(std::vector<std::string> keys, size_t whole);
  ~JsonFields();

  // The error is the reason alone, without a place.
  Status Parse(std::string_view json);
  const Value& operator[](size_t field) const { return values_[field]; }
  bool was_object() const { return was_object_; }

  // For messages: visits the path of each scalar, and of each array of objects, as far as the JSON
  // is sound. It ends the last Parse's views.
  using NameVisitor = absl::FunctionRef<void(const std::string& path, bool array_of_objects)>;
  void ListNames(std::string_view json, NameVisitor visit);

 private:
  class Walk;

  std::vector<std::string> keys_;
  size_t whole_;
  std::vector<Value> values_;
  bool was_object_ = false;
  std::unique_ptr<Walk> walk_;
};

}  // namespace firth
