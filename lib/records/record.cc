#include "lib/records/records.h"

namespace firth {

std::string Record::Place() const {
  return line == 0 ? std::string(file) : fmt::format("{}:{}", file, line);
}

std::string Record::Id() const {
  if (!own_id.empty()) return std::string(own_id);
  return index == 0 ? Place() : fmt::format("{}#{}", file, index);
}

}  // namespace firth
