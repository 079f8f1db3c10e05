#include "lib/space/part.h"

#include <bit>

namespace firth {

void Part::Put(const std::string& name, const Lexicon& lexicon) {
  const Lexicon::Arrays arrays = lexicon.ToArrays();
  Put(name + ".text", arrays.text);
  Put(name + ".offsets", arrays.offsets);
  Put(name + ".slots", arrays.slots);
}

StatusOr<Lexicon> Part::GetLexicon(const std::string& name) const {
  Lexicon::Arrays arrays;
  FIRTH_ASSIGN_OR_RETURN(arrays.text, Get<char>(name + ".text"));
  FIRTH_ASSIGN_OR_RETURN(arrays.offsets, Get<uint64_t>(name + ".offsets"));
  FIRTH_ASSIGN_OR_RETURN(arrays.slots, Get<Lexicon::Slot>(name + ".slots"));
  if (arrays.offsets.empty() || !std::has_single_bit(arrays.slots.size()))
    return Error(StatusCode::kDataLoss, "the stored arrays {} are not a lexicon", name);
  return Lexicon(std::move(arrays));
}

}  // namespace firth
