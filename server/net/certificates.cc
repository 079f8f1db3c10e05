#include "server/net/certificates.h"

#include <array>
#include <utility>

#include <boost/asio/ssl/context.hpp>

#include "lib/text/small_files.h"

namespace firth {
namespace {

StatusOr<std::shared_ptr<boost::asio::ssl::context>> ContextFor(const TlsIdentity& pem,
                                                                const TlsFiles& files) {
  namespace ssl = boost::asio::ssl;
  using boost::asio::buffer;
  auto context = std::make_shared<ssl::context>(ssl::context::tls_server);
  SSL_CTX* native = context->native_handle();
  SSL_CTX_set_min_proto_version(native, TLS1_2_VERSION);
  // Without a session id, OpenSSL fails every resumed handshake that has a client certificate.
  constexpr std::array<unsigned char, 5> kSessionId = {'f', 'i', 'r', 't', 'h'};
  SSL_CTX_set_session_id_context(native, kSessionId.data(), kSessionId.size());
  SSL_CTX_sess_set_cache_size(native, 1024);  // Only clients that take no ticket need the cache.
  // OpenSSL would ask the terminal for an encrypted key's password.
  context->set_password_callback(
      [](size_t, ssl::context::password_purpose) { return std::string(); });

  boost::system::error_code error;
  if (context->use_certificate_chain(buffer(pem.certificate), error))
    return Invalid("{} is not a PEM certificate chain: {}", files.certificate, error.message());
  if (context->use_private_key(buffer(pem.key), ssl::context::pem, error) ||
      SSL_CTX_check_private_key(native) != 1)
    return Invalid("{} is not the unencrypted PEM key of {}", files.key, files.certificate);
  if (pem.client_ca.empty()) return context;
  if (context->add_certificate_authority(buffer(pem.client_ca), error))
    return Invalid("{} is not a PEM certificate: {}", files.client_ca, error.message());
  context->set_verify_mode(ssl::verify_peer | ssl::verify_fail_if_no_peer_cert);
  return context;
}

}  // namespace

Status Certificates::Load() {
  if (files_.certificate.empty()) return OkStatus();
  auto identity = std::make_shared<TlsIdentity>();
  FIRTH_ASSIGN_OR_RETURN(identity->certificate, ReadText(files_.certificate));
  FIRTH_ASSIGN_OR_RETURN(identity->key, ReadText(files_.key));
  FIRTH_ASSIGN_OR_RETURN(identity->client_ca, ReadText(files_.client_ca));
  FIRTH_ASSIGN_OR_RETURN(identity->http_context, ContextFor(*identity, files_));
  const MutexLock lock(mutex_);
  current_ = std::move(identity);
  return OkStatus();
}

}  // namespace firth
