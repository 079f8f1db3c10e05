#include "lib/store/space_codec.h"

#include <ctime>

#include "lib/base/machine.h"
#include "lib/store/format1.h"
#include "lib/store/training_state.h"
#include "lib/text/tokenizer.h"

namespace firth {
namespace {

// Sets a Space's own parts apart from the extra ones, whose names are their makers' choice.
const std::string kOwnPrefix = "space.";

void SaveUnowned(const Vectors& vectors, Part& part) {
  SaveVectors({std::shared_ptr<void>(), &vectors}, "vectors", AvailableCores(), part);
}

// What changes together is kept together, so that an update shares the rest.
StatusOr<PartMap> PartsOf(const Space& space) {
  PartMap parts = space.parts;
  for (const auto& [name, part] : parts) {
    if (name.starts_with(kOwnPrefix)) return Invalid("the name of the part {} is reserved", name);
  }
  Part& words = parts[kOwnPrefix + "words"];
  words.Put("words", space.vocabulary.words);
  words.Put("counts", space.vocabulary.counts.ToArray());
  words.Put("contexts", space.contexts);
  words.Put("phrases", space.phrases.rules);
  SaveUnowned(space.vectors, parts[kOwnPrefix + "vectors"]);
  if (space.record.has_subwords()) {
    Part& ngrams = parts[kOwnPrefix + "ngrams"];
    space.subwords.Save("subwords", ngrams);
    ngrams.Put("known_ngrams", space.known_ngrams.ToArray());
  }
  if (space.documents.ids.size() > 0) {
    Part& documents = parts[kOwnPrefix + "documents"];
    documents.Put("ids", space.documents.ids);
    documents.Put("term_weights", space.documents.term_weights.ToArray());
    SaveUnowned(space.documents.vectors, documents);
  }
  return parts;
}

template <typename T>
Status OpenVector(const Part& part, const std::string& name, CowVector<T>& items) {
  FIRTH_ASSIGN_OR_RETURN(Array<T> array, part.Get<T>(name));
  items = CowVector<T>(std::move(array));
  return OkStatus();
}

Status Assemble(PartMap parts, Space& space) {
  const Part& words = parts[kOwnPrefix + "words"];
  FIRTH_ASSIGN_OR_RETURN(space.vocabulary.words, words.GetLexicon("words"));
  FIRTH_RETURN_IF_ERROR(OpenVector(words, "counts", space.vocabulary.counts));
  FIRTH_ASSIGN_OR_RETURN(space.contexts, words.GetLexicon("contexts"));
  FIRTH_ASSIGN_OR_RETURN(space.phrases.rules, words.GetLexicon("phrases"));
  FIRTH_ASSIGN_OR_RETURN(space.vectors, Vectors::Open(parts[kOwnPrefix + "vectors"], "vectors"));
  if (space.record.has_subwords()) {
    const Part& ngrams = parts[kOwnPrefix + "ngrams"];
    FIRTH_ASSIGN_OR_RETURN(space.subwords, QuantizedMatrix::Open(ngrams, "subwords"));
    FIRTH_RETURN_IF_ERROR(OpenVector(ngrams, "known_ngrams", space.known_ngrams));
  }
  if (parts.contains(kOwnPrefix + "documents")) {
    const Part& documents = parts[kOwnPrefix + "documents"];
    FIRTH_ASSIGN_OR_RETURN(space.documents.ids, documents.GetLexicon("ids"));
    FIRTH_RETURN_IF_ERROR(OpenVector(documents, "term_weights", space.documents.term_weights));
    FIRTH_ASSIGN_OR_RETURN(space.documents.vectors, Vectors::Open(documents, "vectors"));
  }
  std::erase_if(parts, [](const auto& entry) { return entry.first.starts_with(kOwnPrefix); });
  space.parts = std::move(parts);
  return OkStatus();
}

Status ReadFormat2(const Database& database, bool training_state, Verification verification,
                   Space& space) {
  FIRTH_ASSIGN_OR_RETURN(PartMap parts, database.MapParts(verification));
  if (const Status status = Assemble(std::move(parts), space); !status.ok())
    return database.Damaged(MessageOf(status));
  return training_state ? ReadTrainingState(database.folder(), space) : OkStatus();
}

}  // namespace

Status WriteSpace(const fs::path& folder, const Space& space) {
  v1::SpaceRecord record = space.record;
  record.set_format_version(kFormatVersion);
  record.set_words(space.vocabulary.size());
  record.set_dimension(space.vectors.dimension());
  record.set_sparse(space.vectors.is_sparse());
  // An extra part may hold the documents, and its maker has then counted them.
  if (space.documents.ids.size() > 0) record.set_searchable_documents(space.documents.ids.size());
  record.mutable_created()->set_seconds(std::time(nullptr));
  const std::string serialized = record.SerializeAsString();
  return CatchDamage([&] {
    FIRTH_RETURN_IF_ERROR(WriteTrainingState(folder, space));
    FIRTH_ASSIGN_OR_RETURN(const PartMap parts, PartsOf(space));
    return WriteDatabase(folder, {{"record", ViewOf(serialized)}}, parts);
  });
}

StatusOr<v1::SpaceRecord> ReadRecord(const Database& database) {
  v1::SpaceRecord record;
  FIRTH_RETURN_IF_ERROR(ParseRecord(database, "record", record));
  if (record.format_version() > kFormatVersion) {
    return Error(StatusCode::kFailedPrecondition,
                 "this version has format {}, and this firth reads up to {}: upgrade firth",
                 record.format_version(), kFormatVersion);
  }
  if (record.tokenizer_version() > kTokenizerVersion) {
    return Error(StatusCode::kFailedPrecondition,
                 "this version splits text by the rules of a later release: upgrade firth");
  }
  if (record.format_version() < 2) CompleteFormat1Record(record);
  return record;
}

StatusOr<Space> ReadSpace(const Database& database, bool training_state,
                          Verification verification) {
  Space space;
  FIRTH_ASSIGN_OR_RETURN(space.record, ReadRecord(database));
  const v1::SpaceRecord& record = space.record;
  FIRTH_RETURN_IF_ERROR(CatchDamage([&] {
    return record.format_version() < 2 ? ReadFormat1(database, training_state, space)
                                       : ReadFormat2(database, training_state, verification, space);
  }));
  if (space.vocabulary.size() != record.words() || space.vectors.rows() != record.words() ||
      space.vocabulary.counts.size() != record.words() ||
      space.vectors.dimension() != record.dimension()) {
    return database.Damaged("its arrays do not match its record");
  }
  return space;
}

}  // namespace firth
