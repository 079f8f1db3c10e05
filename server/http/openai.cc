// The bodies of OpenAI's embeddings API.
#include <algorithm>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include <absl/strings/escaping.h>
#include <fmt/ranges.h>
#include <simdjson.h>

#include "firth/v1/service.pb.h"
#include "lib/base/file.h"
#include "lib/text/json.h"
#include "lib/text/numbers.h"
#include "lib/text/utf8.h"
#include "server/http/http_call.h"
#include "server/http/json_request.h"
#include "server/query/limits.h"

namespace firth {
namespace {

struct VectorFormat {
  bool base64 = false;
  uint64_t dimensions = 0;  // If the caller expects some number of them.
};

StatusOr<VectorFormat> ParseEmbeddings(std::string_view body, v1::EmbedRequest& request) {
  simdjson::dom::parser parser;
  simdjson::dom::object object;
  if (const auto error = parser.parse(body.data(), body.size()).get(object)) {
    return Invalid("the body is not a JSON object: {}", simdjson::error_message(error));
  }
  VectorFormat format;
  std::string_view text;
  if (object["model"].get(text) != simdjson::SUCCESS)
    return Invalid("model must be the name of a space");
  request.set_space(std::string(text));
  Status not_text =
      Invalid("input must be a string or a list of strings; token ids mean nothing to a space");
  if (simdjson::dom::array texts; object["input"].get(texts) == simdjson::SUCCESS) {
    FIRTH_RETURN_IF_ERROR(limits::Check("input", texts.size(), limits::kBatchItems));
    for (const simdjson::dom::element item : texts) {
      if (item.get(text) != simdjson::SUCCESS) return not_text;
      request.add_texts(std::string(text));
    }
  } else if (object["input"].get(text) == simdjson::SUCCESS) {
    request.add_texts(std::string(text));
  }
  if (request.texts().empty()) return not_text;
  if (object["encoding_format"].get(text) == simdjson::SUCCESS) {
    if (text != "float" && text != "base64")
      return Invalid("encoding_format must be float or base64");
    format.base64 = text == "base64";
  }
  if (object["dimensions"].get(format.dimensions) != simdjson::SUCCESS) format.dimensions = 0;
  return format;
}

void AppendEmbedding(std::span<const float> values, bool base64, std::string& json) {
  if (base64) {
    const std::string_view bytes = BytesOf(values);
    json.append("\"").append(absl::Base64Escape({bytes.data(), bytes.size()})).append("\"");
    return;
  }
  json += '[';
  AppendNumbers(values, ',', json);
  json.back() = ']';
}

StatusOr<std::string> EmbeddingsJson(const v1::EmbedResponse& response,
                                     const VectorFormat& format) {
  std::string json = R"({"object":"list","data":[)";
  uint64_t tokens = 0;
  for (int index = 0; const auto& result : response.results()) {
    if (result.has_error()) return Invalid("input {}: {}", index, result.error().message());
    const std::span<const float> values(result.vector().values().data(),
                                        result.vector().values_size());
    if (format.dimensions != 0 && format.dimensions != values.size())
      return Invalid("this model has {} dimensions", values.size());
    json += fmt::format(R"({{"object":"embedding","index":{},"unknown_words":[)", index++);
    for (const std::string& word : result.coverage().unknown_words())
      json.append(json.back() == '[' ? "" : ",").append(JsonString(word));
    json += R"(],"embedding":)";
    AppendEmbedding(values, format.base64, json);
    json += "},";
    tokens += result.coverage().known_tokens();
  }
  json.back() = ']';
  json += fmt::format(R"(,"model":"{0}@{1}","usage":{{"prompt_tokens":{2},"total_tokens":{2}}}}})",
                      response.space().name(), response.space().version(), tokens);
  return json;
}

std::string ModelsJson(const v1::ListSpacesResponse& response) {
  std::vector<std::string> models;
  for (const auto& space : response.spaces()) {
    models.push_back(
        fmt::format(R"({{"id":"{}","object":"model","created":{},"owned_by":"firth"}})",
                    space.space().name(), space.record().created().seconds()));
  }
  return fmt::format(R"({{"object":"list","data":[{}]}})", fmt::join(models, ","));
}

class EmbeddingsFormat final : public BodyFormat {
  Status Decode(std::string_view body, google::protobuf::Message& request,
                Reservation& memory) override {
    const size_t parser_bytes = JsonParserBytes(body);
    // A text of one letter takes four bytes of the body, and 48 of the request.
    const size_t text_bytes = body.size() + 48 * std::min(body.size() / 3, limits::kBatchItems);
    FIRTH_RETURN_IF_ERROR(memory.Grow(parser_bytes + text_bytes));
    FIRTH_ASSIGN_OR_RETURN(format_, ParseEmbeddings(WithoutByteOrderMark(body),
                                                    static_cast<v1::EmbedRequest&>(request)));
    memory.ShrinkTo(memory.bytes() - parser_bytes);
    return OkStatus();
  }

  StatusOr<std::string> Encode(const google::protobuf::Message& response) const override {
    return EmbeddingsJson(static_cast<const v1::EmbedResponse&>(response), format_);
  }

  VectorFormat format_;
};

class ModelsFormat final : public BodyFormat {
  Status Decode(std::string_view, google::protobuf::Message&, Reservation&) override {
    return OkStatus();
  }

  StatusOr<std::string> Encode(const google::protobuf::Message& response) const override {
    return ModelsJson(static_cast<const v1::ListSpacesResponse&>(response));
  }
};

}  // namespace

std::unique_ptr<BodyFormat> OpenAiEmbeddingsFormat() {
  return std::make_unique<EmbeddingsFormat>();
}
std::unique_ptr<BodyFormat> OpenAiModelsFormat() { return std::make_unique<ModelsFormat>(); }

}  // namespace firth
