#pragma once

#include <memory>
#include <string>
#include <utility>

#include "lib/base/mutex.h"
#include "lib/base/status.h"

namespace boost::asio::ssl {
class context;
}

namespace firth {

// PEM files. With a certificate the server speaks TLS, and with `client_ca` mutual TLS.
struct TlsFiles {
  std::string certificate;
  std::string key;
  std::string client_ca;
};

// What those files held at one moment, known to be usable together.
struct TlsIdentity {
  std::string certificate;
  std::string key;
  std::string client_ca;
  std::shared_ptr<boost::asio::ssl::context> http_context;
};

// The identity that new connections get, on every listener. Thread-safe.
class Certificates {
 public:
  explicit Certificates(TlsFiles files) : files_(std::move(files)) {}

  // Reads the files. After an error the identity is as it was.
  Status Load();

  // Null without TLS.
  std::shared_ptr<const TlsIdentity> Current() const {
    const MutexLock lock(mutex_);
    return current_;
  }

 private:
  const TlsFiles files_;
  mutable Mutex mutex_;
  std::shared_ptr<const TlsIdentity> current_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace firth
