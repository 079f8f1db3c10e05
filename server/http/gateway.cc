#include "server/http/gateway.h"

#include <string_view>
#include <utility>

#include <absl/strings/ascii.h>

#include "lib/text/utf8.h"
#include "server/http/explorer_files.h"
#include "server/http/http_call.h"
#include "server/net/address.h"

namespace firth {
namespace {

constexpr std::string_view kCallPrefix = "/v1/";
constexpr const char* kEmbeddingsPath = "/v1/embeddings";
constexpr const char* kModelsPath = "/v1/models";

// "BatchNeighbors" may also be written "batch-neighbors" or "batch_neighbors".
std::string RouteName(std::string_view name) {
  std::string route;
  for (const char c : name) {
    if (c != '-' && c != '_') route += absl::ascii_tolower(c);
  }
  return route;
}

bool NamesLoopback(const std::string& host_header) {
  const bool has_port = host_header.find(':') != host_header.npos && !host_header.ends_with(']');
  const StatusOr<Address> address = Address::Parse(has_port ? host_header : host_header + ":0");
  return address.ok() && IsLoopback(address->host);
}

}  // namespace

Gateway::Gateway(Dispatcher& dispatcher, GatewayOptions options)
    : dispatcher_(dispatcher), options_(std::move(options)) {
  if (!options_.serves_calls) return;
  const auto& service = Dispatcher::service();
  for (int i = 0; i < service.method_count(); ++i)
    methods_[RouteName(service.method(i)->name())] = service.method(i);
  methods_[kEmbeddingsPath] = service.FindMethodByName("Embed");
  methods_[kModelsPath] = service.FindMethodByName("ListSpaces");
}

const google::protobuf::MethodDescriptor* Gateway::MethodAt(const std::string& path) const {
  if (!path.starts_with(kCallPrefix) || path.rfind('/') >= kCallPrefix.size()) return nullptr;
  const bool openai = path == kEmbeddingsPath || path == kModelsPath;
  const auto found =
      methods_.find(openai ? path : RouteName(std::string_view(path).substr(kCallPrefix.size())));
  return found == methods_.end() ? nullptr : found->second;
}

std::optional<HttpReply> Gateway::Screen(const HttpRequest& head) const {
  if (options_.only_loopback_names && !NamesLoopback(head.host))
    return ErrorReply(
        absl::PermissionDeniedError("without credentials, this server answers only to localhost"));
  // A browser sends no token with a preflight.
  if (head.method == "OPTIONS" && !head.has_body && options_.cors.Allows(head.origin))
    return HttpReply{200, "", "text/plain"};

  const bool reads = head.method == "GET" || head.method == "HEAD";
  const bool calls = head.path.starts_with(kCallPrefix);
  const auto* method = MethodAt(head.path);
  const bool open_to_all = reads && !head.has_body && !calls && head.path != "/metrics";
  if (const Status status = open_to_all ? OkStatus() : options_.tokens.Check(head.authorization);
      !status.ok()) {
    if (method != nullptr) dispatcher_.CountRefusal(*method, status);
    return ErrorReply(status);
  }
  if (method == nullptr && calls && options_.serves_calls)
    return ErrorReply(Error(StatusCode::kUnimplemented, "there is no call {}",
                            Quoted(head.path.substr(kCallPrefix.size()))));
  if (head.method != "POST" &&
      (!reads || (method != nullptr && method->input_type()->FindFieldByName("space") != nullptr)))
    return ErrorReply(Invalid("POST the request as JSON"));
  if (method == nullptr) return Page(head.path);
  return std::nullopt;
}

void Gateway::AddHeaders(const HttpRequest& head, std::string& lines) const {
  lines +=
      "X-Content-Type-Options: nosniff\r\n"
      "Content-Security-Policy: default-src 'self'; img-src 'self' data:; frame-ancestors "
      "'none'\r\n";
  options_.cors.AddHeaders(head, lines);
}

HttpReply Gateway::Page(const std::string& path) const {
  if (path == "/livez") return {200, "ALIVE\n", "text/plain"};
  if (path == "/healthz") {
    const bool serving = options_.serving();
    return {serving ? 200 : 503, serving ? "SERVING\n" : "NOT_SERVING\n", "text/plain"};
  }
  if (path == "/metrics") return {200, dispatcher_.RenderMetrics(), "text/plain; version=0.0.4"};
  std::optional<HttpReply> file = options_.serves_calls ? ExplorerFile(path) : std::nullopt;
  return file ? *std::move(file) : ErrorReply(absl::NotFoundError("there is no such page"));
}

void Gateway::Answer(const std::shared_ptr<HttpExchange>& exchange) const {
  const HttpRequest& request = exchange->request;
  DispatchHttpCall(dispatcher_, *MethodAt(request.path),
                   request.path == kEmbeddingsPath ? OpenAiEmbeddingsFormat()
                   : request.path == kModelsPath   ? OpenAiModelsFormat()
                                                   : ServiceFormat(request.content_type),
                   exchange);
}

}  // namespace firth
