#include "server/http/explorer_files.h"

namespace firth {

std::optional<HttpReply> ExplorerFile(const std::string& path) {
  if (path == "/") {
    return HttpReply{200,
#include "embedded/index.html.inc"
                     , "text/html; charset=utf-8"};
  }
  if (path == "/explorer.css") {
    return HttpReply{200,
#include "embedded/explorer.css.inc"
                     , "text/css; charset=utf-8"};
  }
  if (path == "/explorer.js") {
    return HttpReply{200,
#include "embedded/explorer.js.inc"
                     , "text/javascript; charset=utf-8"};
  }
  return std::nullopt;
}

}  // namespace firth
