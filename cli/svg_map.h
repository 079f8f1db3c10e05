#pragma once

#include <string>

#include "firth/v1/service.pb.h"

namespace firth::cli {

// An SVG document with a dot and a label for each word. Both replies list the same words.
std::string DrawMap(const v1::ProjectResponse& map, const v1::ClusterResponse& groups);

}  // namespace firth::cli
