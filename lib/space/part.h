#pragma once

#include <map>
#include <string>

#include "lib/base/array.h"
#include "lib/text/lexicon.h"

namespace firth {

// Named arrays that a store keeps in one file. A part that is published as it was opened, under
// the same name, shares its file with the version that it came from. Cheap to copy.
//
// The names of parts and of arrays are made of letters, digits, '.', '_' and '-'.
class Part {
 public:
  template <typename T>
  void Put(const std::string& name, const Array<T>& items) {
    arrays_[name] = items.template As<std::byte>();
  }
  void Put(const std::string& name, const Lexicon& lexicon);

  bool Has(const std::string& name) const { return arrays_.contains(name); }

  // DATA_LOSS if the part has no such array. They read none of its items.
  template <typename T>
  StatusOr<Array<T>> Get(const std::string& name) const {
    const auto found = arrays_.find(name);
    if (found != arrays_.end() && found->second.size() % sizeof(T) == 0)
      return found->second.As<T>();
    return Error(StatusCode::kDataLoss, "the stored array {} is missing or cut short", name);
  }
  StatusOr<Lexicon> GetLexicon(const std::string& name) const;

  const std::map<std::string, Array<std::byte>>& arrays() const { return arrays_; }

 private:
  std::map<std::string, Array<std::byte>> arrays_;
};

using PartMap = std::map<std::string, Part>;

// DATA_LOSS if there is no such part.
inline StatusOr<Part> PartOf(const PartMap& parts, const std::string& name) {
  if (const auto found = parts.find(name); found != parts.end()) return found->second;
  return Error(StatusCode::kDataLoss, "the stored part {} is missing", name);
}

}  // namespace firth
