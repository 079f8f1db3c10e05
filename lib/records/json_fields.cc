#include "lib/records/json_fields.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include <simdjson.h>

#include "lib/records/fields.h"
#include "lib/text/numbers.h"
#include "lib/text/utf8.h"

namespace firth {
namespace {

namespace ondemand = simdjson::ondemand;
using simdjson::error_code;

// The UTF-16 unit that the escape at `at` spells, or 0.
unsigned EscapedUnit(std::string_view json, size_t at) {
  unsigned unit = 0;
  if (at + 6 <= json.size() && json.substr(at, 2) == "\\u")
    std::from_chars(&json[at + 2], &json[at + 2] + 4, unit, 16);
  return unit;
}

// A text that was cut in the middle of an emoji has these.
void ReplaceLoneSurrogates(std::string& json) {
  for (size_t at = json.find('\\'); at != json.npos; at = json.find('\\', at + 2)) {
    const unsigned half = EscapedUnit(json, at) & 0xFC00;
    if (half == 0xD800 && (EscapedUnit(json, at + 6) & 0xFC00) == 0xDC00) {
      at += 6;
    } else if (half == 0xD800 || half == 0xDC00) {
      json.replace(at + 2, 4, "fffd");
    }
  }
}

}  // namespace

// NOLINTBEGIN(misc-no-recursion): kMaxDepth bounds it.
class JsonFields::Walk {
 public:
  explicit Walk(JsonFields& fields) : fields_(fields) {}

  // As the only item of an array, a scalar parses like any value and nothing can follow it unseen.
  void Load(std::string_view json) {
    json = Trim(WithoutByteOrderMark(json));
    json.remove_suffix(json.ends_with(','));
    buffer_.reserve(json.size() + 2 + simdjson::SIMDJSON_PADDING);
    buffer_.assign("[").append(json).append("]");
  }
  std::string& buffer() { return buffer_; }

  // Collects the wanted fields or, with a `visit`, lists them all.
  error_code Run(const NameVisitor* visit) {
    list_ = visit;
    path_.clear();
    ondemand::document document;
    ondemand::array wrapper;
    SIMDJSON_TRY(parser_.iterate(buffer_.data(), buffer_.size(), buffer_.capacity()).get(document));
    SIMDJSON_TRY(document.get_array().get(wrapper));
    size_t count = 0;
    for (auto item : wrapper) {
      ondemand::value value;
      SIMDJSON_TRY(item.get(value));
      if (++count > 1) return simdjson::TRAILING_CONTENT;
      const char first = value.raw_json_token()[0];
      fields_.was_object_ = first == '{';
      if (first != '{' && first != '[' && first != '"' && first != 'n')
        return simdjson::INCORRECT_TYPE;
      if (first != '{') path_ = fields_.keys_[fields_.whole_];
      SIMDJSON_TRY(Visit(value, 0, false));
    }
    return simdjson::SUCCESS;
  }

 private:
  static constexpr int kMaxDepth = 100;

  error_code Visit(ondemand::value value, int depth, bool in_array) {
    if (depth > kMaxDepth) return simdjson::DEPTH_ERROR;
    const std::string_view token = value.raw_json_token();
    if (token.starts_with('{')) return VisitObject(value, depth, in_array);
    if (!token.starts_with('[')) return VisitScalar(value, Trim(token), in_array);
    ondemand::array array;
    SIMDJSON_TRY(value.get_array().get(array));
    bool empty = true;
    for (auto item : array) {
      ondemand::value inner;
      SIMDJSON_TRY(item.get(inner));
      if (list_ != nullptr && inner.raw_json_token().starts_with('{')) (*list_)(path_, true);
      SIMDJSON_TRY(Visit(inner, depth + 1, true));
      empty = false;
    }
    if (empty) Store(std::nullopt, true);
    return simdjson::SUCCESS;
  }

  error_code VisitObject(ondemand::value value, int depth, bool in_array) {
    ondemand::object object;
    SIMDJSON_TRY(value.get_object().get(object));
    const size_t length = path_.size();
    for (auto result : object) {
      ondemand::field field;
      std::string_view key;
      SIMDJSON_TRY(std::move(result).get(field));
      SIMDJSON_TRY(field.unescaped_key().get(key));
      path_.append(length > 0 ? "." : "")
          .append(list_ != nullptr ? std::string(key) : FieldKey(key));
      const auto leads_to = [&](const std::string& wanted) {
        return wanted.starts_with(path_) &&
               (wanted.size() == path_.size() || wanted[path_.size()] == '.');
      };
      if (list_ != nullptr || std::ranges::any_of(fields_.keys_, leads_to))
        SIMDJSON_TRY(Visit(field.value(), depth + 1, in_array));
      path_.resize(length);
    }
    return simdjson::SUCCESS;
  }

  error_code VisitScalar(ondemand::value value, std::string_view token, bool in_array) {
    std::optional<Item> item;
    if (token.starts_with('"')) {
      SIMDJSON_TRY(value.get_string().get(item.emplace(Item{Scalar::Type::kString}).text));
    } else if (token == "true" || token == "false") {
      item = {Scalar::Type::kBoolean, token, token == "true" ? 1.0 : 0.0};
    } else if (token != "null") {
      const std::optional<double> number = ParseNumber<double>(token);
      if (!number) return simdjson::NUMBER_ERROR;
      if (std::isfinite(*number)) item = {Scalar::Type::kNumber, token, *number};
    }
    Store(item, in_array);
    return simdjson::SUCCESS;
  }

  void Store(const std::optional<Item>& item, bool in_array) {
    if (list_ != nullptr) return fields_.was_object_ ? (*list_)(path_, false) : void();
    for (size_t field = 0; field < fields_.keys_.size(); ++field) {
      Value& value = fields_.values_[field];
      if (path_.empty() || fields_.keys_[field] != path_) continue;
      // Of keys that differ only in case, the first with a value counts.
      if (item && (in_array || value.items.empty())) value.items.push_back(*item);
      value.is_list |= in_array;
      value.present = true;
    }
  }

  JsonFields& fields_;
  ondemand::parser parser_;
  std::string buffer_;
  std::string path_;
  const NameVisitor* list_ = nullptr;
};
// NOLINTEND(misc-no-recursion)

JsonFields::JsonFields(std::vector<std::string> keys, size_t whole)
    : keys_(std::move(keys)),
      whole_(whole),
      values_(keys_.size()),
      walk_(std::make_unique<Walk>(*this)) {}

JsonFields::~JsonFields() = default;

Status JsonFields::Parse(std::string_view json) {
  const auto collect = [&] {
    for (Value& value : values_) {
      value.items.clear();
      value.is_list = value.present = false;
    }
    return walk_->Run(nullptr);
  };
  walk_->Load(json);
  error_code error = collect();
  if (error == simdjson::STRING_ERROR) {
    ReplaceLoneSurrogates(walk_->buffer());
    error = collect();
  }
  if (error == simdjson::SUCCESS) return OkStatus();
  const char* cause = error == simdjson::UTF8_ERROR ? " (it is not UTF-8)"
                      : error == simdjson::UNESCAPED_CHARS
                          ? " (a tab or a line break is not escaped)"
                      : error == simdjson::UNCLOSED_STRING ? " (a quote is not closed)"
                                                           : "";
  return Invalid("expected one JSON object, string or list, found {}{}", Quoted(json), cause);
}

void JsonFields::ListNames(std::string_view json, NameVisitor visit) {
  walk_->Load(json);
  std::ignore = walk_->Run(&visit);
}

}  // namespace firth
