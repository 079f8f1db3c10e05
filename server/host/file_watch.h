#pragma once

#include <functional>
#include <string>
#include <vector>

#include "lib/base/status.h"
#include "lib/log/log.h"

namespace firth {

// Notices that files have changed, whether they were rewritten, replaced, or reached through a link
// that now points elsewhere, as in a Kubernetes secret. Make it before the files are first read.
class FileWatch {
 public:
  // `what` names the files in the log. Empty paths are passed over.
  FileWatch(std::string what, std::vector<std::string> paths);

  // Calls `reload` if the files have changed and have then stayed the same since the last look, so
  // that a file is not read half written. A failure is logged once, and tried again at each look.
  void Look(const std::function<Status()>& reload, Log& log);

 private:
  std::string Stamp() const;

  std::string what_;
  std::vector<std::string> paths_;
  std::string loaded_;  // The stamp of what is in use,
  std::string seen_;    // of the last look,
  std::string failed_;  // and of the last failure that was logged.
};

}  // namespace firth
