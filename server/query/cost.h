#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "firth/v1/service.pb.h"
#include "server/catalog/snapshot.h"

namespace firth {

// What a call will take, worked out from its request before any of it is done. The time chooses the
// thread that runs it, and needs only to be right within a factor of a few. The memory is reserved,
// so it should err on the high side.
class Cost {
 public:
  // Null for a call that opens no version.
  explicit Cost(const Snapshot* snapshot) : snapshot_(snapshot) {}

  const Snapshot& snapshot() const { return *snapshot_; }
  const Scorer& scorer() const { return snapshot_->scorer(); }

  // Time. An operation is one multiplication and addition.
  void AddSeconds(double seconds) { seconds_ += seconds; }
  void AddOperations(double operations);
  // Scoring, summing or copying this many of the space's vectors.
  void AddRows(double rows);
  // The call may wait for the disk.
  void AddWait() { waits_ = true; }

  // Memory that is held until the call ends.
  void AddBytes(double bytes) { held_bytes_ += bytes; }
  // Memory that one step frees before the next begins, so only the largest counts.
  void AddScratch(double bytes);
  double vector_bytes() const { return sizeof(float) * static_cast<double>(scorer().dimension()); }

  // Parts of the reply: small messages, such as a word and its score, which together have
  // `text_bytes` of text beyond a usual word's; and the numbers of vectors or matrices.
  void AddEntries(double count, double text_bytes = 0);
  void AddValues(double count, size_t value_bytes = sizeof(float));

  // ResolveWord and its Match. Returns the row, if the word will be found.
  std::optional<WordId> AddWord(const std::string& typed);
  // ResolveSet, which keeps the vectors that it composes. It checks the size of the set.
  Status AddSet(const google::protobuf::RepeatedPtrField<std::string>& words);
  // TermsOf and EmbedTerms, and the text's Coverage.
  void AddText(const std::string& text);
  // ApplyFilter.
  void AddFilter(const v1::Filter& filter);
  // `count` searches of all the rows of `searched`, without their entries in the reply. `factors`
  // is the number of terms under 3CosMul, and otherwise 0.
  void AddScans(const Scorer& searched, double count, size_t k, size_t factors = 0);

  // Of one core, for all but the scans.
  double seconds() const { return seconds_; }
  double scans() const { return scans_; }
  double scan_seconds() const { return scan_seconds_; }
  bool waits() const { return waits_ || scans_ > 0; }
  // For each thread that scans. working_bytes() includes it once.
  size_t pass_bytes() const;
  size_t working_bytes() const;
  // In Protobuf's binary encoding.
  size_t reply_bytes() const;

 private:
  void AddComposing(double bytes);

  const Snapshot* snapshot_;
  double seconds_ = 0;
  double scans_ = 0;
  double scan_seconds_ = 0;
  bool waits_ = false;
  double held_bytes_ = 0;
  double scratch_bytes_ = 0;
  double table_bytes_ = 0;
  double reply_bytes_ = 0;
  int suggestions_ = 0;
};

}  // namespace firth
