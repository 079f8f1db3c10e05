#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include <google/protobuf/struct.pb.h>

#include "lib/base/status.h"
#include "lib/space/part.h"
#include "lib/text/lexicon.h"

namespace firth {

// What a search space keeps of a document. All of its indexes can be made again from this.
struct Document {
  std::string_view id;
  std::string_view title;
  std::string_view body;
  std::string_view queries;  // Those for which users chose it, one to a line.
  std::string_view fields;   // A serialised google.protobuf.Struct.
};

StatusOr<google::protobuf::Struct> FieldsOf(const Document& document);

// Documents with distinct ids, numbered from 0. Thread-safe, and cheap to copy once it is stored.
class DocumentTable {
 public:
  class Builder {
   public:
    // Returns false if it takes the place of an earlier document with the same id.
    bool Add(const Document& document);
    size_t size() const { return ids_.size(); }
    DocumentTable Finish() &&;

   private:
    Lexicon ids_;
    Buffer<char> text_;
    std::vector<uint64_t> starts_;
  };

  static StatusOr<DocumentTable> Open(const Part& part);
  void Save(Part& part) const;

  size_t size() const { return ids_.size(); }
  std::optional<uint32_t> Find(std::string_view id) const { return ids_.Find(id); }
  std::string_view id(uint32_t document) const { return ids_[document]; }
  Document operator[](uint32_t document) const;

 private:
  // For each document: where each of its four texts starts, and where the last one ends.
  static constexpr size_t kBounds = 5;

  Lexicon ids_;
  Array<char> text_;
  Array<uint64_t> starts_;
};

}  // namespace firth
