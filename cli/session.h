#pragma once

#include <memory>
#include <optional>
#include <string>

#include "cli/command.h"
#include "firth/client.h"
#include "lib/text/json.h"
#include "server/host/host.h"

namespace firth::cli {

using Stub = Client::Stub;

// The service, inside this process, on a store.
class LocalService {
 public:
  static StatusOr<std::unique_ptr<LocalService>> Start(const Store& store);

  Client client() const { return {host_->InProcessChannel(), {.timeout = std::nullopt}}; }

 private:
  Log silence_{nullptr};
  std::unique_ptr<Host> host_;
};

// How a command that only reads reaches the service: a server, or else one inside this process on
// the store. Either way it makes the same calls.
class Session {
 public:
  explicit Session(CLI::App& app);

  StatusOr<Client> Connect();
  // The same without a local server, for a command that opens several connections.
  StatusOr<ClientOptions> RemoteOptions() const;

  template <typename Request, typename Response>
  StatusOr<Response> Call(Client::Method<Request, Response> method, const Request& request) {
    FIRTH_ASSIGN_OR_RETURN(const Client client, Connect());
    StatusOr<Response> response = client.Call(method, request);
    if (!response.ok()) return Explained(response.status());
    if constexpr (requires { response->matches(); }) {
      for (const v1::Match& match : response->matches()) Mention(match);
    }
    if constexpr (requires { response->coverage(); }) Mention(response->coverage());
    return response;
  }

  // Makes the call, and prints its reply as JSON or with `print`.
  template <typename Request, typename Response, typename Print>
  Status Show(Client::Method<Request, Response> method, const Request& request, Print print) {
    FIRTH_ASSIGN_OR_RETURN(const Response response, Call(method, request));
    json ? PrintJson(response) : print(response);
    return OkStatus();
  }

  // As Client::Words.
  StatusOr<v1::ListWordsResponse> Words(const std::string& space, size_t limit,
                                        const std::string& prefix = "");

  // Names the server, if `status` says that it was not reached.
  Status Explained(const Status& status) const;

  // Says so if a word was not found as typed.
  static void Mention(const v1::Match& match);
  static void Mention(const v1::Coverage& coverage);
  static void PrintJson(const google::protobuf::Message& message) {
    fmt::print("{}\n", ToJson(message));
  }

  bool json = false;
  std::string server;

 private:
  StoreFlag store_;
  double timeout_seconds_ = 600;
  bool tls_ = false;
  std::string trusted_file_;
  std::string certificate_file_;
  std::string key_file_;
  std::string token_file_;
  std::unique_ptr<LocalService> local_;
  std::optional<Client> client_;
};

// WORD<tab>SCORE lines.
void PrintScoredWords(const google::protobuf::RepeatedPtrField<v1::ScoredWord>& words);

// `text` with spaces for its tabs and line breaks, so that it stays one cell of one line.
std::string AsCell(std::string text);

using Texts = google::protobuf::RepeatedPtrField<std::string>;

// Adds each line of `file` that is not blank, if a file is named.
Status AddLines(const std::string& file, Texts& texts);
// The same for a list of words, which may be a table.
Status AddWords(const std::string& file, Texts& words);

// Flags that choose words: arguments, a file, or the start of the vocabulary.
class WordsFlags {
 public:
  explicit WordsFlags(CLI::App& app);
  WordsFlags(const WordsFlags&) = delete;

  template <typename Request>
  Status Fill(Request& request) {
    FIRTH_RETURN_IF_ERROR(AddWords(file_, *list_.mutable_words()));
    if (list_.words_size() > 0 || !file_.empty()) *request.mutable_words() = list_;
    request.set_most_frequent(most_frequent_);
    return OkStatus();
  }

 private:
  v1::WordList list_;
  std::string file_;
  uint32_t most_frequent_ = 0;
};

}  // namespace firth::cli
