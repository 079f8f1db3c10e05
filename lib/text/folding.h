// One spelling for what a reader takes for one word.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace firth {

// Unicode's NFKC_Casefold, and then one form for each script's usual variants: the Turkish i's,
// Arabic and Hebrew with or without vowel marks, Greek with or without accents, ё and е, and the
// digits of every script. It is the spelling of version 1 of the tokenizer. With `origins`, that
// gets for each byte of the result the offset in `text` of the character that it came from.
std::string Fold(std::string_view text, std::vector<uint32_t>* origins = nullptr);

// Latin letters without their accents, for searchers who type cafe.
std::string WithoutAccents(std::string_view word);

// Whether a character is shown as an emoji, or often is.
bool IsEmoji(char32_t point);

}  // namespace firth
