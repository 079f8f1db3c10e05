#include "server/query/handlers.h"

#include <type_traits>

#include "server/query/page.h"

namespace firth {
namespace {

template <typename Request>
constexpr bool kOpensVersion = !std::is_same_v<Request, v1::ListSpacesRequest> &&
                               !std::is_same_v<Request, v1::DescribeSpaceRequest>;

template <typename Request>
StatusOr<std::optional<SpaceRef>> VersionFor([[maybe_unused]] const Handler::Message& request) {
  std::optional<SpaceRef> ref;
  if constexpr (requires(Request paged) { paged.page_token(); }) {
    FIRTH_ASSIGN_OR_RETURN(const Page page, PageOf(static_cast<const Request&>(request)));
    ref = page.ref;
  } else if constexpr (kOpensVersion<Request>) {
    FIRTH_ASSIGN_OR_RETURN(ref, SpaceRef::Parse(static_cast<const Request&>(request).space()));
  }
  return ref;
}

void SetAlignment(const Snapshot& snapshot, v1::Alignment& alignment) {
  alignment = snapshot.space->record.alignment();
  if (alignment.since() == 0) alignment.set_since(snapshot.ref.version);
}

template <typename Request, typename Response>
Handler MakeHandler() {
  return {&Request::default_instance(), &Response::default_instance(), VersionFor<Request>,
          [](Cost& cost, const Handler::Message& request) {
            return Estimate(cost, static_cast<const Request&>(request));
          },
          [](Call& call, const Handler::Message& request, Handler::Message& message) {
            auto& response = static_cast<Response&>(message);
            if constexpr (kOpensVersion<Request>)
              SetVersion(call.snapshot().ref, *response.mutable_space());
            if constexpr (requires { response.alignment(); })
              SetAlignment(call.snapshot(), *response.mutable_alignment());
            return Respond(call, static_cast<const Request&>(request), response);
          }};
}

}  // namespace

const Handler* Handler::Of(const google::protobuf::MethodDescriptor& method) {
#define FIRTH_MAKE_HANDLER(Name) MakeHandler<v1::Name##Request, v1::Name##Response>(),
  static const Handler kHandlers[] = {FIRTH_FOR_EACH_CALL(FIRTH_MAKE_HANDLER)};
#undef FIRTH_MAKE_HANDLER
  for (const Handler& handler : kHandlers) {
    if (handler.request_prototype->GetDescriptor() == method.input_type()) return &handler;
  }
  return nullptr;
}

}  // namespace firth
