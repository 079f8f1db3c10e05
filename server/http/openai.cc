// The gateway's routes for clients of OpenAI's embeddings API. A model is a space.
#include <absl/strings/escaping.h>
#include <fmt/ranges.h>
#include <simdjson.h>

#include "firth/v1/service.pb.h"
#include "lib/text/json.h"
#include "lib/text/numbers.h"
#include "lib/text/utf8.h"
#include "server/http/gateway.h"

namespace firth {
namespace {

struct EmbeddingsRequest {
  v1::EmbedRequest call;
  bool base64 = false;
  uint64_t dimensions = 0;
};

StatusOr<EmbeddingsRequest> ParseEmbeddings(std::string_view body) {
  simdjson::dom::parser parser;
  simdjson::dom::object object;
  if (const auto error = parser.parse(body.data(), body.size()).get(object)) {
    return Invalid("the body is not a JSON object: {}", simdjson::error_message(error));
  }
  EmbeddingsRequest request;
  std::string_view text;
  if (object["model"].get(text) != simdjson::SUCCESS)
    return Invalid("model must be the name of a space");
  request.call.set_space(std::string(text));
  Status not_text =
      Invalid("input must be a string or a list of strings; token ids mean nothing to a space");
  if (simdjson::dom::array texts; object["input"].get(texts) == simdjson::SUCCESS) {
    for (const simdjson::dom::element item : texts) {
      if (item.get(text) != simdjson::SUCCESS) return not_text;
      request.call.add_texts(std::string(text));
    }
  } else if (object["input"].get(text) == simdjson::SUCCESS) {
    request.call.add_texts(std::string(text));
  }
  if (request.call.texts().empty()) return not_text;
  if (object["encoding_format"].get(text) == simdjson::SUCCESS) {
    if (text != "float" && text != "base64")
      return Invalid("encoding_format must be float or base64");
    request.base64 = text == "base64";
  }
  if (object["dimensions"].get(request.dimensions) != simdjson::SUCCESS) request.dimensions = 0;
  return request;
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

}  // namespace

StatusOr<HttpReply> Gateway::Embeddings(const HttpRequest& request) const {
  FIRTH_ASSIGN_OR_RETURN(const EmbeddingsRequest parsed,
                         ParseEmbeddings(WithoutByteOrderMark(request.body)));
  v1::EmbedResponse response;
  FIRTH_RETURN_IF_ERROR(Forward("Embed", request, parsed.call, response));
  std::string json = R"({"object":"list","data":[)";
  uint64_t tokens = 0;
  for (int index = 0; const auto& result : response.results()) {
    if (result.has_error()) return Invalid("input {}: {}", index, result.error().message());
    const std::span<const float> values(result.vector().values().data(),
                                        result.vector().values_size());
    if (parsed.dimensions != 0 && parsed.dimensions != values.size())
      return Invalid("this model has {} dimensions", values.size());
    json += fmt::format(R"({{"object":"embedding","index":{},"unknown_words":[)", index++);
    for (const std::string& word : result.coverage().unknown_words())
      json.append(json.back() == '[' ? "" : ",").append(JsonString(word));
    json += R"(],"embedding":)";
    AppendEmbedding(values, parsed.base64, json);
    json += "},";
    tokens += result.coverage().known_tokens();
  }
  json.back() = ']';
  json += fmt::format(R"(,"model":"{0}@{1}","usage":{{"prompt_tokens":{2},"total_tokens":{2}}}}})",
                      response.space().name(), response.space().version(), tokens);
  return HttpReply{200, std::move(json)};
}

StatusOr<HttpReply> Gateway::Models(const HttpRequest& request) const {
  v1::ListSpacesResponse response;
  FIRTH_RETURN_IF_ERROR(Forward("ListSpaces", request, v1::ListSpacesRequest(), response));
  std::vector<std::string> models;
  for (const auto& space : response.spaces()) {
    models.push_back(
        fmt::format(R"({{"id":"{}","object":"model","created":{},"owned_by":"firth"}})",
                    space.space().name(), space.record().created().seconds()));
  }
  return HttpReply{200, fmt::format(R"({{"object":"list","data":[{}]}})", fmt::join(models, ","))};
}

}  // namespace firth
