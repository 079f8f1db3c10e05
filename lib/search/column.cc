#include "lib/search/column.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "lib/base/bisect.h"
#include "lib/text/numbers.h"

namespace firth {
namespace {

using google::protobuf::Value;

std::optional<double> SpeltNumber(std::string_view text) {
  constexpr size_t kExactDigits = 15;  // What a double always holds.
  const std::string_view digits = text.substr(text.starts_with('-') ? 1 : 0);
  const std::string_view whole = digits.substr(0, digits.find('.'));
  if (digits.find_first_not_of("0123456789.") != digits.npos || whole.size() > kExactDigits ||
      (whole.size() > 1 && whole.starts_with('0')))
    return std::nullopt;
  return ParseNumber<double>(text);
}

}  // namespace

std::optional<FilterValue> KeyOf(const Value& value) {
  if (value.has_bool_value()) return value.bool_value() ? "true" : "false";
  if (value.has_number_value() && !std::isnan(value.number_value())) return value.number_value();
  if (!value.has_string_value()) return std::nullopt;
  const std::optional<double> number = SpeltNumber(value.string_value());
  return number ? FilterValue(*number) : value.string_value();
}

void Column::Builder::Add(const Value* value) {
  const auto add = [&](const Value& item) {
    if (std::optional<FilterValue> key = KeyOf(item)) keys_.push_back(*std::move(key));
  };
  if (value != nullptr) {
    add(*value);
    std::ranges::for_each(value->list_value().values(), add);
  }
  starts_.push_back(keys_.size());
}

void Column::Builder::Save(const std::string& name, Part& part) const {
  std::vector<size_t> order(keys_.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, [&](size_t a, size_t b) { return keys_[a] < keys_[b]; });
  std::vector<double> numbers;
  Lexicon texts;
  Buffer<uint32_t> codes(keys_.size());
  for (const size_t i : order) {
    if (const double* number = std::get_if<double>(&keys_[i]); number == nullptr) {
      texts.Add(std::get<std::string>(keys_[i]));
    } else if (numbers.empty() || numbers.back() != *number) {
      numbers.push_back(*number);
    }
    codes[i] = numbers.size() + texts.size() - 1;
  }
  part.Put(name + ".numbers", Array<double>::Copy(numbers));
  part.Put(name + ".texts", texts);
  part.Put(name + ".starts", Array<uint64_t>::Copy(starts_));
  part.Put(name + ".codes", Array(std::move(codes)));
}

StatusOr<Column> Column::Open(const Part& part, const std::string& name) {
  Column column;
  FIRTH_ASSIGN_OR_RETURN(column.numbers_, part.Get<double>(name + ".numbers"));
  FIRTH_ASSIGN_OR_RETURN(column.texts_, part.GetLexicon(name + ".texts"));
  FIRTH_ASSIGN_OR_RETURN(column.starts_, part.Get<uint64_t>(name + ".starts"));
  FIRTH_ASSIGN_OR_RETURN(column.codes_, part.Get<uint32_t>(name + ".codes"));
  return column;
}

uint32_t Column::CodeFrom(const FilterValue& key, bool after) const {
  const auto find = [&](const auto& sorted, const auto& value) {
    return after ? UpperBound(sorted, value) : LowerBound(sorted, value);
  };
  if (const double* number = std::get_if<double>(&key)) return find(numbers_, *number);
  return numbers_.size() + find(texts_, std::string_view(std::get<std::string>(key)));
}

Column::Codes Column::CodesFor(const FieldTest& test) const {
  Codes codes{.end = static_cast<uint32_t>(numbers_.size() + texts_.size())};
  // A bound admits only values of its own kind: "n/a" is not above 10.
  const auto keep_to_kind = [&](const FilterValue& key) {
    if (std::holds_alternative<double>(key)) {
      codes.end = std::min<uint32_t>(codes.end, numbers_.size());
    } else {
      codes.first = std::max<uint32_t>(codes.first, numbers_.size());
    }
  };
  for (const auto& [key, inclusive] : test.lower) {
    keep_to_kind(key);
    codes.first = std::max(codes.first, CodeFrom(key, !inclusive));
  }
  for (const auto& [key, inclusive] : test.upper) {
    keep_to_kind(key);
    codes.end = std::min(codes.end, CodeFrom(key, inclusive));
  }
  for (const std::vector<FilterValue>& keys : test.choices) {
    std::vector<uint32_t> found;
    for (const FilterValue& key : keys) {
      const uint32_t code = CodeFrom(key, false);
      if (code < CodeFrom(key, true) &&
          (!codes.among || std::ranges::binary_search(*codes.among, code)))
        found.push_back(code);
    }
    std::ranges::sort(found);
    codes.first = std::max(codes.first, found.empty() ? UINT32_MAX : found.front());
    codes.end = std::min(codes.end, found.empty() ? 0 : found.back() + 1);
    codes.among = std::move(found);
  }
  return codes;
}

bool Column::Passes(uint32_t passage, const Codes& codes) const {
  const std::span<const uint64_t> ends = starts_.subspan(passage, 2);
  return std::ranges::any_of(codes_.subspan(ends[0], ends[1] - ends[0]), [&](uint32_t code) {
    return code >= codes.first && code < codes.end &&
           (!codes.among || std::ranges::binary_search(*codes.among, code));
  });
}

}  // namespace firth
