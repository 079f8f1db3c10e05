#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "firth/v1/space.pb.h"
#include "lib/text/lexicon.h"

namespace firth {

// The bucket of each character n-gram of "<word>", as fastText finds it (Bojanowski et al. 2017).
// With `known`, other n-grams are left out: their buckets hold only what strangers put there.
std::vector<uint32_t> SubwordBuckets(std::string_view word, const v1::Subwords& subwords,
                                     const CowVector<uint32_t>* known = nullptr);

// The hashes of all the words' n-grams, in order.
std::vector<uint32_t> KnownNgrams(const Lexicon& words, const v1::Subwords& subwords);

}  // namespace firth
