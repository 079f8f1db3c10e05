#include "server/http/gateway.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <google/protobuf/util/json_util.h>
#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/grpcpp.h>

#include "firth/v1/service.grpc.pb.h"
#include "lib/text/json.h"
#include "lib/text/utf8.h"

namespace firth {
namespace {

using google::protobuf::Message;

constexpr std::string_view kProtobufType = "application/x-protobuf";

std::optional<HttpReply> ExplorerFile(const std::string& path) {
  if (path == "/") {
    return HttpReply{200,
#include "embedded/index.html.inc"
                     , "text/html; charset=utf-8"};
  }
  if (path == "/explorer.css") {
    return HttpReply{200,
#include "embedded/explorer.css.inc"
                     , "text/css; charset=utf-8"};
  }
  if (path == "/explorer.js") {
    return HttpReply{200,
#include "embedded/explorer.js.inc"
                     , "text/javascript; charset=utf-8"};
  }
  return std::nullopt;
}

// "BatchNeighbors" may also be written "batch-neighbors" or "batch_neighbors".
const google::protobuf::MethodDescriptor* FindMethod(const std::string& name) {
  const auto* service = v1::Vector::descriptor()->file()->service(0);
  const std::string wanted =
      absl::StrReplaceAll(absl::AsciiStrToLower(name), {{"-", ""}, {"_", ""}});
  for (int i = 0; i < service->method_count(); ++i) {
    if (absl::AsciiStrToLower(service->method(i)->name()) == wanted) return service->method(i);
  }
  return nullptr;
}

}  // namespace

Status Gateway::Forward(const std::string& method, const HttpRequest& origin,
                        const Message& request, Message& response) const {
  grpc::ClientContext context;
  context.set_deadline(std::chrono::system_clock::now() + std::chrono::minutes(1));
  // gRPC aborts on metadata that is not printable ASCII, and no token has such bytes.
  if (std::ranges::all_of(origin.authorization, absl::ascii_isprint))
    context.AddMetadata("authorization", origin.authorization);
  grpc::TemplatedGenericStub<Message, Message> stub(channel_);
  grpc::CompletionQueue queue;
  grpc::Status status;
  const auto call = stub.PrepareUnaryCall(
      &context, fmt::format("/{}/{}", v1::EmbeddingService::service_full_name(), method), request,
      &queue);
  call->StartCall();
  call->Finish(&response, &status, &status);
  void* tag = nullptr;
  bool ok = false;
  queue.Next(&tag, &ok);
  return {static_cast<StatusCode>(status.error_code()), status.error_message()};
}

StatusOr<HttpReply> Gateway::Transcode(const google::protobuf::MethodDescriptor& method,
                                       const HttpRequest& request) const {
  google::protobuf::Arena arena;
  auto* factory = google::protobuf::MessageFactory::generated_factory();
  Message& input = *factory->GetPrototype(method.input_type())->New(&arena);
  Message& output = *factory->GetPrototype(method.output_type())->New(&arena);
  const bool binary = request.content_type == kProtobufType;
  if (binary && !input.ParseFromString(request.body))
    return Invalid("the body is not a {}", input.GetTypeName());
  if (!binary && !request.body.empty()) {
    const auto parsed = google::protobuf::util::JsonStringToMessage(
        std::string(WithoutByteOrderMark(request.body)), &input);
    if (!parsed.ok())
      return Invalid("the body is not a {} in JSON: {:.300}", input.GetTypeName(),
                     std::string(parsed.message()));
  }
  FIRTH_RETURN_IF_ERROR(Forward(std::string(method.name()), request, input, output));
  return binary ? HttpReply{200, output.SerializeAsString(), std::string(kProtobufType)}
                : HttpReply{200, ToJson(output)};
}

std::optional<HttpReply> Gateway::Answer(const HttpRequest& request) const {
  constexpr std::string_view kPrefix = "/v1/";
  if (!request.path.starts_with(kPrefix)) return ExplorerFile(request.path);
  const std::string name = request.path.substr(kPrefix.size());
  const auto* method = FindMethod(name);
  StatusOr<HttpReply> reply =
      Error(StatusCode::kUnimplemented, "there is no call {}", Quoted(name));
  if (name == "models") {
    reply = Models(request);
  } else if (name == "embeddings") {
    reply = Embeddings(request);
  } else if (method != nullptr && request.method != "POST" &&
             method->input_type()->field_count() > 0) {
    reply = Invalid("POST the request as JSON");
  } else if (method != nullptr) {
    reply = Transcode(*method, request);
  }
  return reply.ok() ? *std::move(reply) : ErrorReply(reply.status());
}

}  // namespace firth
