// The C++ client's side of interfaces.py: prints the median seconds of one call.
// Usage: client_bench HOST:PORT METHOD REQUEST.json REPEATS
#include <algorithm>
#include <iostream>

#include <absl/time/clock.h>
#include <google/protobuf/util/json_util.h>

#include "firth/client.h"
#include "lib/text/small_files.h"

namespace firth {
namespace {

template <typename Request, typename Response>
Status TimeCall(Client::Method<Request, Response> method,
                const std::vector<std::string>& arguments) {
  const Client client(arguments[0]);
  FIRTH_ASSIGN_OR_RETURN(const std::string json, ReadText(arguments[2]));
  Request request;
  if (!google::protobuf::util::JsonStringToMessage(json, &request).ok())
    return Invalid("the request does not parse");
  std::vector<absl::Duration> times(std::stoul(arguments[3]));
  for (absl::Duration& time : times) {
    const absl::Time start = absl::Now();
    FIRTH_RETURN_IF_ERROR(client.Call(method, request).status());
    time = absl::Now() - start;
  }
  std::ranges::sort(times);
  std::cout << absl::ToDoubleSeconds(times[times.size() / 2]) << '\n';
  return OkStatus();
}

Status Run(const std::vector<std::string>& arguments) {
  if (arguments.size() != 4)
    return Invalid("usage: client_bench HOST:PORT METHOD REQUEST.json REPEATS");
  if (arguments[1] == "GetVectors") return TimeCall(&Client::Stub::GetVectors, arguments);
  if (arguments[1] == "Embed") return TimeCall(&Client::Stub::Embed, arguments);
  return TimeCall(&Client::Stub::BatchNeighbors, arguments);
}

}  // namespace
}  // namespace firth

int main(int argc, char** argv) {
  const firth::Status status = firth::Run({argv + 1, argv + argc});
  if (!status.ok()) std::cerr << status << '\n';
  return status.ok() ? 0 : 1;
}
