#include "lib/store/format1.h"

#include <algorithm>

#include "lib/base/parallel.h"

namespace firth {
namespace {

bool AreOffsets(const std::vector<uint64_t>& offsets, size_t total) {
  return !offsets.empty() && std::ranges::is_sorted(offsets) && offsets.back() == total;
}

Status ReadLexicon(const Database& database, const std::string& name, Lexicon& lexicon) {
  std::string text;
  std::vector<uint64_t> offsets;
  FIRTH_RETURN_IF_ERROR(database.Read(name + ".text", text));
  FIRTH_RETURN_IF_ERROR(database.Read(name + ".offsets", offsets));
  if (!AreOffsets(offsets, text.size())) return database.Damaged(name + " has bad offsets");
  lexicon.Reserve(offsets.size());
  for (size_t i = 1; i < offsets.size(); ++i) {
    lexicon.Add(std::string_view(text).substr(offsets[i - 1], offsets[i] - offsets[i - 1]));
  }
  return OkStatus();
}

Status ReadVectors(const Database& database, const std::string& name, bool is_sparse,
                   size_t dimension, Vectors& vectors) {
  if (!is_sparse) return database.Read(name, vectors.mutable_dense());
  SparseMatrix sparse{.columns = dimension};
  std::vector<Background::Kind> kind;
  FIRTH_RETURN_IF_ERROR(database.Read(name + ".offsets", sparse.offsets));
  FIRTH_RETURN_IF_ERROR(database.Read(name + ".cells", sparse.cells));
  FIRTH_RETURN_IF_ERROR(database.Read(name + ".background", kind));
  FIRTH_RETURN_IF_ERROR(database.Read(name + ".row_terms", sparse.background.row_terms));
  FIRTH_RETURN_IF_ERROR(database.Read(name + ".column_terms", sparse.background.column_terms));
  FIRTH_RETURN_IF_ERROR(database.Read(name + ".row_scales", sparse.background.row_scales));
  if (kind.size() != 1 || !AreOffsets(sparse.offsets, sparse.cells.size())) {
    return database.Damaged(name + " is not a sparse matrix");
  }
  sparse.background.kind = kind[0];
  vectors = std::move(sparse);
  return OkStatus();
}

std::string MemberPrefix(size_t index) { return fmt::format("member{}.", index); }

// The arrays that a whole space and a member of one both have.
Status ReadLearned(const Database& database, const std::string& prefix, bool training_state,
                   Space& space) {
  const v1::SpaceRecord& record = space.record;
  FIRTH_RETURN_IF_ERROR(ReadVectors(database, prefix + "vectors", record.sparse(),
                                    record.dimension(), space.vectors));
  if (record.has_subwords()) {
    Matrix subwords;
    FIRTH_RETURN_IF_ERROR(database.Read(prefix + "subwords", subwords));
    space.subwords = std::move(subwords);
  }
  if (!training_state) return OkStatus();
  if (record.options().position_weights())
    FIRTH_RETURN_IF_ERROR(database.Read(prefix + "positions", space.positions));
  return database.Read(prefix + "outputs", space.outputs);
}

}  // namespace

Status ParseRecord(const Database& database, const std::string& name, v1::SpaceRecord& record) {
  std::string serialized;
  FIRTH_RETURN_IF_ERROR(database.Read(name, serialized));
  return record.ParseFromString(serialized) ? OkStatus()
                                            : database.Damaged("its record does not parse");
}

void CompleteFormat1Record(v1::SpaceRecord& record) {
  if (!record.options().subwords()) return;
  record.mutable_subwords()->set_only_known(true);
  if (record.options().model() == v1::MODEL_BLEND)
    record.mutable_subwords()->set_intended_word_weight(0.5F);
}

Status ReadFormat1(const Database& database, bool training_state, Space& space) {
  const v1::SpaceRecord& record = space.record;
  FIRTH_RETURN_IF_ERROR(RunOnThreads(2, [&](size_t part) {
    if (part == 0) return ReadLearned(database, "", training_state, space);
    FIRTH_RETURN_IF_ERROR(ReadLexicon(database, "words", space.vocabulary.words));
    FIRTH_RETURN_IF_ERROR(ReadLexicon(database, "contexts", space.contexts));
    FIRTH_RETURN_IF_ERROR(ReadLexicon(database, "phrases", space.phrases.rules));
    return database.Read("counts", space.vocabulary.counts.Edit());
  }));
  if (record.options().subwords())
    FIRTH_RETURN_IF_ERROR(database.Read("known_ngrams", space.known_ngrams.Edit()));
  if (training_state && record.options().model() == v1::MODEL_BLEND) space.members.resize(2);
  for (size_t i = 0; i < space.members.size(); ++i) {
    Space& member = space.members[i];
    FIRTH_RETURN_IF_ERROR(ParseRecord(database, MemberPrefix(i) + "record", member.record));
    FIRTH_RETURN_IF_ERROR(ReadLearned(database, MemberPrefix(i), training_state, member));
  }
  if (record.searchable_documents() > 0) {
    Documents& documents = space.documents;
    FIRTH_RETURN_IF_ERROR(ReadLexicon(database, "document_ids", documents.ids));
    FIRTH_RETURN_IF_ERROR(
        ReadVectors(database, "documents", record.sparse(), record.words(), documents.vectors));
    FIRTH_RETURN_IF_ERROR(database.Read("term_weights", documents.term_weights.Edit()));
  }
  return OkStatus();
}

}  // namespace firth
