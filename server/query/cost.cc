#include "server/query/cost.h"

#include <algorithm>

#include "server/query/limits.h"
#include "server/query/words.h"

namespace firth {
namespace {

// Times are round figures for one core of about 3 GHz with AVX2.
constexpr double kOperationSeconds = 0.25e-9;  // In double precision, as scores are.
constexpr double kCodeSeconds = 0.01e-9;       // One dimension of one row, in a scan of codes.
constexpr double kRowFetchSeconds = 100e-9;    // A miss of the cache.
constexpr double kEntrySeconds = 300e-9;       // Making, encoding and freeing a small message.
constexpr double kValueSeconds = 20e-9;        // Mostly for writing it as JSON.
constexpr double kLookupSeconds = 500e-9;      // FindWord, when it has to normalise.
constexpr double kTokenizeByteSeconds = 20e-9;
constexpr double kCorrectByteSeconds = 2e-6;  // Eighty other spellings are looked up for each.
constexpr double kSuggestWordSeconds = 2e-9;  // For each word of the vocabulary.
constexpr double kSuggestSeconds = 1e-3;      // The edit distances of the likely ones.

// A message with two short strings takes about 150 bytes of an arena.
constexpr double kEntryBytes = 160;
constexpr double kEncodedEntryBytes = 32;
constexpr double kErrorBytes = 300;  // The text of an item's error.
// A Term, in a vector that may have doubled.
constexpr double kTermBytes = 2 * sizeof(Term);
// A search keeps a few candidates for each of its results.
constexpr double kResultBytes = 4 * sizeof(Hit);
// Nearly all tokens of two bytes or fewer must repeat, so a distinct one takes four with its space.
constexpr double kDistinctTokenBytes = 4;
// A token of one byte and its space become a std::string, twice over, and a slot of a hash table.
constexpr double kTokenizeByteBytes = 80;
// A termwise search fills its table of cosines 16 million floats at a time, and through a copy.
constexpr double kMostTableBytes = 2 * sizeof(float) * double{16 << 20};

// Far beyond any budget, and yet safe to add and to multiply.
size_t WholeBytes(double bytes) { return static_cast<size_t>(std::min(bytes, 1e15)); }

}  // namespace

void Cost::AddOperations(double operations) { seconds_ += operations * kOperationSeconds; }

void Cost::AddRows(double rows) {
  seconds_ += rows * (kRowFetchSeconds + scorer().row_cost() * kOperationSeconds);
  // A sum is kept in double precision, and then copied to floats.
  AddOperations(scorer().dimension());
  AddScratch(4 * vector_bytes());
}

void Cost::AddScratch(double bytes) { scratch_bytes_ = std::max(scratch_bytes_, bytes); }

void Cost::AddEntries(double count, double text_bytes) {
  seconds_ += count * kEntrySeconds;
  held_bytes_ += count * kEntryBytes + text_bytes;
  reply_bytes_ += count * kEncodedEntryBytes + text_bytes;
}

void Cost::AddValues(double count, size_t value_bytes) {
  seconds_ += count * kValueSeconds;
  held_bytes_ += count * value_bytes;
  reply_bytes_ += count * value_bytes;
}

void Cost::AddComposing(double bytes) {
  constexpr double kNgramsPerByte = 4;  // Of three to six characters.
  AddRows(kNgramsPerByte * bytes);
  if (snapshot().space->record.subwords().intended_word_weight() > 0)
    seconds_ += bytes * kCorrectByteSeconds;
}

std::optional<WordId> Cost::AddWord(const std::string& typed) {
  seconds_ += kLookupSeconds;
  AddRows(1);
  AddEntries(1, 2.0 * typed.size());
  const std::optional<WordId> row = FindWord(snapshot(), typed);
  if (row) return row;
  if (snapshot().space->record.has_subwords()) {
    AddComposing(std::min(typed.size(), limits::kWordBytes));
    return std::nullopt;
  }
  AddEntries(1, kErrorBytes);
  if (suggestions_++ < limits::kSuggestedWords) {
    seconds_ += kSuggestSeconds + kSuggestWordSeconds * snapshot().words().size();
  }
  return std::nullopt;
}

Status Cost::AddSet(const Strings& words) {
  FIRTH_RETURN_IF_ERROR(limits::Check("the words of a set", words.size(), limits::kSetWords));
  for (const std::string& word : words) AddBytes(kTermBytes + (AddWord(word) ? 0 : vector_bytes()));
  return OkStatus();
}

void Cost::AddText(const std::string& text) {
  const double bytes = std::min(text.size(), limits::kTextBytes);
  const double distinct = bytes / kDistinctTokenBytes + 1;
  const bool composes = snapshot().space->record.has_subwords();
  seconds_ += bytes * kTokenizeByteSeconds;
  AddRows(distinct);
  // A short text may be all unknown words, and it matters whether that is still quick. Of a long
  // one, real text has about one in twenty.
  constexpr double kShortTextBytes = 200;
  if (composes) AddComposing(std::min(bytes, kShortTextBytes + bytes / 20));
  AddScratch(bytes * kTokenizeByteBytes +
             distinct * (kTermBytes + (composes ? vector_bytes() : 0)));
  // Coverage may list every word, each as a string in an arena.
  constexpr double kListedWordBytes = 64;
  AddEntries(2, bytes + kErrorBytes);
  AddBytes(distinct * kListedWordBytes);
}

void Cost::AddFilter(const v1::Filter& filter) {
  const double listed = filter.among().words_size() + filter.exclude_size();
  seconds_ += listed * kLookupSeconds;
  AddBytes(listed * 2 * sizeof(WordId));
  // Those that the space lacks are sent back.
  for (const std::string& word : filter.among().words()) {
    if (!snapshot().words().Find(word)) AddEntries(1, word.size());
  }
}

void Cost::AddScans(const Scorer& searched, double count, size_t k, size_t factors) {
  const double rows = searched.rows();
  const double terms = count * std::max<size_t>(1, factors);
  const double probe_bytes = sizeof(float) * static_cast<double>(searched.dimension());
  const bool termwise = factors > 0 || searched.vectors().is_sparse();
  scans_ += count;
  scan_seconds_ +=
      terms * rows * searched.row_cost() * (termwise ? kOperationSeconds / 4 : kCodeSeconds);
  AddBytes(count * (sizeof(Query) + k * kResultBytes + (termwise ? 0 : 2 * probe_bytes)));
  if (termwise) table_bytes_ += terms * 2 * (rows * sizeof(float) + probe_bytes);
}

size_t Cost::pass_bytes() const { return WholeBytes(std::min(table_bytes_, kMostTableBytes)); }

size_t Cost::working_bytes() const {
  return WholeBytes(held_bytes_ + scratch_bytes_) + pass_bytes();
}

size_t Cost::reply_bytes() const { return WholeBytes(reply_bytes_); }

}  // namespace firth
