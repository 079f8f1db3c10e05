#pragma once

#include <optional>
#include <string>

#include "server/net/http_message.h"

namespace firth {

// A file of the explorer page, which is built into the executable.
std::optional<HttpReply> ExplorerFile(const std::string& path);

}  // namespace firth
