#include "cli/session.h"

#include "lib/base/machine.h"
#include "lib/records/lists.h"
#include "lib/text/small_files.h"
#include "lib/text/utf8.h"

namespace firth::cli {

StatusOr<std::unique_ptr<LocalService>> LocalService::Start(const Store& store) {
  auto service = std::make_unique<LocalService>();
  FIRTH_ASSIGN_OR_RETURN(
      service->host_,
      Host::Start(store, {.catalog = {.threads = AvailableCores(), .most_pinned = 2}},
                  service->silence_));
  return service;
}

Session::Session(CLI::App& app) : store_(app) {
  app.add_flag("--json", json, "Print the whole reply as JSON");
  CLI::Option* remote = app.add_option("--server", server, "Ask this server in place of the store")
                            ->type_name("HOST:PORT");
  const std::string group = "With --server";
  app.add_option("--timeout", timeout_seconds_, "Seconds for each call")
      ->check(CLI::Range(0.001, 1e6).description(""))
      ->capture_default_str()
      ->group(group);
  app.add_flag("--tls", tls_, "Use TLS, trusting the system's authorities")
      ->needs(remote)
      ->group(group);
  app.add_option("--tls-ca", trusted_file_, "Use TLS, trusting this PEM file")
      ->needs(remote)
      ->group(group);
  app.add_option("--tls-cert", certificate_file_, "Our certificate, for mutual TLS")
      ->needs(remote)
      ->group(group);
  app.add_option("--tls-key", key_file_, "Its key")->needs(remote)->group(group);
  app.add_option("--token-file", token_file_, "Send the first bearer token of this file")
      ->envname("FIRTH_TOKEN_FILE")
      ->group(group);
}

StatusOr<ClientOptions> Session::RemoteOptions() const {
  if (certificate_file_.empty() != key_file_.empty())
    return Invalid("mutual TLS needs both --tls-cert and --tls-key");
  ClientOptions options{.timeout = std::chrono::milliseconds(std::lround(1000 * timeout_seconds_)),
                        .tls = tls_};
  FIRTH_ASSIGN_OR_RETURN(options.trusted_certificates, ReadText(trusted_file_));
  FIRTH_ASSIGN_OR_RETURN(options.certificate, ReadText(certificate_file_));
  FIRTH_ASSIGN_OR_RETURN(options.key, ReadText(key_file_));
  if (!token_file_.empty()) {
    FIRTH_ASSIGN_OR_RETURN(const std::vector<std::string> tokens, ReadTokenFile(token_file_));
    options.token = tokens[0];
  }
  return options;
}

StatusOr<Client> Session::Connect() {
  if (client_) return *client_;
  if (!server.empty()) {
    FIRTH_ASSIGN_OR_RETURN(const ClientOptions options, RemoteOptions());
    return client_.emplace(server, options);
  }
  FIRTH_ASSIGN_OR_RETURN(local_, LocalService::Start(store_.store()));
  return client_.emplace(local_->client());
}

StatusOr<v1::ListWordsResponse> Session::Words(const std::string& space, size_t limit,
                                               const std::string& prefix) {
  FIRTH_ASSIGN_OR_RETURN(const Client client, Connect());
  StatusOr<v1::ListWordsResponse> page = client.Words(space, limit, prefix);
  if (!page.ok()) return Explained(page.status());
  return page;
}

Status Session::Explained(const Status& status) const {
  const bool unreached = absl::IsUnavailable(status) || absl::IsDeadlineExceeded(status);
  return unreached && !server.empty() ? At("no answer from " + server, status) : status;
}

void Session::Mention(const v1::Match& match) {
  if (match.kind() == v1::MATCH_KIND_NORMALIZED) {
    Console().Note(fmt::format("{} was found as {}", Quoted(match.typed()), Quoted(match.word())));
  } else if (match.kind() == v1::MATCH_KIND_COMPOSED) {
    Console().Note(Quoted(match.typed()) +
                   " is not in the vocabulary; its vector was composed from n-grams");
  }
}

void Session::Mention(const v1::Coverage& coverage) {
  if (!coverage.unknown_words().empty())
    Console().Note(fmt::format("unknown words: {}", fmt::join(coverage.unknown_words(), " ")));
  if (!coverage.composed_words().empty())
    Console().Note(
        fmt::format("composed from n-grams: {}", fmt::join(coverage.composed_words(), " ")));
}

void PrintScoredWords(const google::protobuf::RepeatedPtrField<v1::ScoredWord>& words) {
  for (const v1::ScoredWord& word : words) fmt::print("{}\t{:.6f}\n", word.word(), word.score());
}

std::string AsCell(std::string text) {
  std::ranges::replace_if(text, IsAsciiSpace, ' ');
  return text;
}

WordsFlags::WordsFlags(CLI::App& app) {
  AddField(app, list_, "words", "Without any, the whole vocabulary", "WORDS");
  app.add_option("--words-file", file_, "A file with one word to a line")->type_name("FILE");
  app.add_option("--most-frequent", most_frequent_,
                 "Without words, only the first N of the vocabulary")
      ->type_name("N");
}

Status AddLines(const std::string& file, Texts& texts) {
  if (file.empty()) return OkStatus();
  FIRTH_ASSIGN_OR_RETURN(std::vector<std::string> lines, ReadTexts(file));
  std::erase(lines, "");
  texts.Add(lines.begin(), lines.end());
  return OkStatus();
}

Status AddWords(const std::string& file, Texts& words) {
  if (file.empty()) return OkStatus();
  FIRTH_ASSIGN_OR_RETURN(const std::vector<std::string> listed, ReadWordList(file));
  words.Add(listed.begin(), listed.end());
  return OkStatus();
}

}  // namespace firth::cli
