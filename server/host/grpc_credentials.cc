// gRPC's C++ API reloads certificates only from files that it reads itself, without checking them.
// Its C API takes them from a callback.
#include "server/host/grpc_credentials.h"

#include <string>
#include <utility>

#include <grpc/grpc.h>
#include <grpc/grpc_security.h>

#include "lib/base/mutex.h"

namespace firth {
namespace {

class IdentityFetcher {
 public:
  explicit IdentityFetcher(const Certificates& certificates) : certificates_(certificates) {}

  grpc_server_credentials* NewCredentials() {
    return grpc_ssl_server_credentials_create_with_options(
        grpc_ssl_server_credentials_create_options_using_config_fetcher(
            certificates_.Current()->client_ca.empty()
                ? GRPC_SSL_DONT_REQUEST_CLIENT_CERTIFICATE
                : GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY,
            [](void* self, grpc_ssl_server_certificate_config** config) {
              return static_cast<IdentityFetcher*>(self)->Fetch(config);
            },
            this));
  }

 private:
  grpc_ssl_certificate_config_reload_status Fetch(grpc_ssl_server_certificate_config** config) {
    const MutexLock lock(mutex_);
    std::shared_ptr<const TlsIdentity> current = certificates_.Current();
    if (current == fetched_) return GRPC_SSL_CERTIFICATE_CONFIG_RELOAD_UNCHANGED;
    fetched_ = std::move(current);
    const grpc_ssl_pem_key_cert_pair pair = {fetched_->key.c_str(), fetched_->certificate.c_str()};
    // gRPC insists on authorities even where it asks clients for no certificate.
    const std::string& authorities =
        fetched_->client_ca.empty() ? fetched_->certificate : fetched_->client_ca;
    *config = grpc_ssl_server_certificate_config_create(authorities.c_str(), &pair, 1);
    return GRPC_SSL_CERTIFICATE_CONFIG_RELOAD_NEW;
  }

  const Certificates& certificates_;
  Mutex mutex_;
  std::shared_ptr<const TlsIdentity> fetched_ ABSL_GUARDED_BY(mutex_);
};

// The release of gRPC that added this header also moved the C credentials into the base class.
#if __has_include(<grpc/credentials.h>)
class ReloadedCredentials final : private IdentityFetcher, public grpc::ServerCredentials {
 public:
  explicit ReloadedCredentials(const Certificates& certificates)
      : IdentityFetcher(certificates), grpc::ServerCredentials(NewCredentials()) {}
};
#else
class ReloadedCredentials final : private IdentityFetcher, public grpc::ServerCredentials {
 public:
  using IdentityFetcher::IdentityFetcher;
  ~ReloadedCredentials() override { grpc_server_credentials_release(credentials_); }

  void SetAuthMetadataProcessor(const std::shared_ptr<grpc::AuthMetadataProcessor>&) override {}

 private:
  int AddPortToServer(const std::string& address, grpc_server* server) override {
    return grpc_server_add_http2_port(server, address.c_str(), credentials_);
  }

  grpc_server_credentials* credentials_ = NewCredentials();
};
#endif

}  // namespace

std::shared_ptr<grpc::ServerCredentials> GrpcCredentials(const Certificates& certificates) {
  if (certificates.Current() == nullptr) return grpc::InsecureServerCredentials();
  return std::make_shared<ReloadedCredentials>(certificates);
}

}  // namespace firth
