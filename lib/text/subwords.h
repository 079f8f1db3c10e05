#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "firth/v1/space.pb.h"

namespace firth {

// The bucket of each character n-gram of "<word>", as fastText finds it (Bojanowski et al. 2017).
std::vector<uint32_t> SubwordBuckets(std::string_view word, const v1::Subwords& subwords);

}  // namespace firth
