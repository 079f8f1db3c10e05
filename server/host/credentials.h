#pragma once

#include <string>

#include "lib/log/log.h"
#include "server/host/file_watch.h"
#include "server/net/certificates.h"
#include "server/rpc/tokens.h"

namespace firth {

// A server's certificates and tokens, which follow their files.
class Credentials {
 public:
  Credentials(const TlsFiles& tls, const std::string& token_file)
      : token_file_(token_file),
        certificate_watch_("certificates", {tls.certificate, tls.key, tls.client_ca}),
        token_watch_("tokens", {token_file}),
        certificates_(tls) {}

  // Before any other use.
  Status Load() {
    if (!token_file_.empty()) {
      FIRTH_ASSIGN_OR_RETURN(tokens_, Tokens::Read(token_file_));
    }
    return certificates_.Load();
  }

  // Reads the files that have changed. From one thread at a time.
  void Refresh(Log& log) {
    certificate_watch_.Look([this] { return certificates_.Load(); }, log);
    token_watch_.Look([this] { return tokens_.Reload(); }, log);
  }

  const Certificates& certificates() const { return certificates_; }
  const Tokens& tokens() const { return tokens_; }

 private:
  std::string token_file_;
  FileWatch certificate_watch_;
  FileWatch token_watch_;
  Certificates certificates_;
  Tokens tokens_;
};

}  // namespace firth
