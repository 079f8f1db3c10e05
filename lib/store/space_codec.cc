#include "lib/store/space_codec.h"

#include <ctime>

namespace firth {
namespace {

void AddLexicon(const std::string& name, const Lexicon& lexicon, Arrays& arrays) {
  arrays[name + ".text"] = ViewOf(lexicon.text());
  arrays[name + ".offsets"] = ViewOf(lexicon.offsets());
}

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

void AddVectors(const std::string& name, const Vectors& vectors, Arrays& arrays) {
  const SparseMatrix* sparse = vectors.sparse();
  if (sparse == nullptr) {
    arrays[name] = ViewOf(*vectors.dense());
    return;
  }
  arrays[name + ".offsets"] = ViewOf(sparse->offsets);
  arrays[name + ".cells"] = ViewOf(sparse->cells);
  arrays[name + ".background"] = ViewOf(std::span(&sparse->background.kind, 1));
  arrays[name + ".row_terms"] = ViewOf(sparse->background.row_terms);
  arrays[name + ".column_terms"] = ViewOf(sparse->background.column_terms);
  arrays[name + ".row_scales"] = ViewOf(sparse->background.row_scales);
}

Status ReadVectors(const Database& database, const std::string& name, bool is_sparse,
                   size_t dimension, Vectors& vectors) {
  if (!is_sparse) return database.Read(name, vectors.storage.emplace<Matrix>());
  SparseMatrix& sparse = vectors.storage.emplace<SparseMatrix>();
  sparse.columns = dimension;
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
  return OkStatus();
}

std::string MemberPrefix(size_t index) { return fmt::format("member{}.", index); }

// The arrays that a whole space and a member of one both have.
void AddLearned(const std::string& prefix, const Space& space, Arrays& arrays) {
  AddVectors(prefix + "vectors", space.vectors, arrays);
  arrays[prefix + "outputs"] = ViewOf(space.outputs);
  if (space.record.has_subwords()) arrays[prefix + "subwords"] = ViewOf(space.subwords);
  if (space.record.options().position_weights())
    arrays[prefix + "positions"] = ViewOf(space.positions);
}

Status ReadLearned(const Database& database, const std::string& prefix, Parts parts, Space& space) {
  const v1::SpaceRecord& record = space.record;
  FIRTH_RETURN_IF_ERROR(ReadVectors(database, prefix + "vectors", record.sparse(),
                                    record.dimension(), space.vectors));
  if (record.has_subwords())
    FIRTH_RETURN_IF_ERROR(database.Read(prefix + "subwords", space.subwords));
  if (parts != Parts::kAll) return OkStatus();
  if (record.options().position_weights())
    FIRTH_RETURN_IF_ERROR(database.Read(prefix + "positions", space.positions));
  return database.Read(prefix + "outputs", space.outputs);
}

Status ParseRecord(const Database& database, const std::string& name, v1::SpaceRecord& record) {
  std::string serialized;
  FIRTH_RETURN_IF_ERROR(database.Read(name, serialized));
  return record.ParseFromString(serialized) ? OkStatus()
                                            : database.Damaged("its record does not parse");
}

}  // namespace

Status WriteSpace(const fs::path& folder, const Space& space) {
  v1::SpaceRecord record = space.record;
  record.set_format_version(kFormatVersion);
  record.set_words(space.vocabulary.size());
  record.set_dimension(space.vectors.dimension());
  record.set_sparse(space.vectors.sparse() != nullptr);
  record.set_searchable_documents(space.documents.ids.size());
  record.mutable_created()->set_seconds(std::time(nullptr));
  const std::string serialized = record.SerializeAsString();
  Arrays arrays = {{"record", ViewOf(serialized)}, {"counts", ViewOf(space.vocabulary.counts)}};
  AddLexicon("words", space.vocabulary.words, arrays);
  AddLexicon("contexts", space.contexts, arrays);
  AddLexicon("phrases", space.phrases.rules, arrays);
  AddLearned("", space, arrays);
  if (record.options().subwords()) arrays["known_ngrams"] = ViewOf(space.known_ngrams);
  std::vector<std::string> member_records(space.members.size());
  for (size_t i = 0; i < space.members.size(); ++i) {
    member_records[i] = space.members[i].record.SerializeAsString();
    arrays[MemberPrefix(i) + "record"] = ViewOf(member_records[i]);
    AddLearned(MemberPrefix(i), space.members[i], arrays);
  }
  if (record.searchable_documents() > 0) {
    AddLexicon("document_ids", space.documents.ids, arrays);
    AddVectors("documents", space.documents.vectors, arrays);
    arrays["term_weights"] = ViewOf(space.documents.term_weights);
  }
  return WriteDatabase(folder, arrays);
}

StatusOr<v1::SpaceRecord> ReadRecord(const Database& database) {
  v1::SpaceRecord record;
  FIRTH_RETURN_IF_ERROR(ParseRecord(database, "record", record));
  if (record.format_version() > kFormatVersion) {
    return Error(StatusCode::kFailedPrecondition,
                 "this version has format {}, and this firth reads up to {}: upgrade firth",
                 record.format_version(), kFormatVersion);
  }
  return record;
}

StatusOr<Space> ReadSpace(const Database& database, Parts parts) {
  Space space;
  FIRTH_ASSIGN_OR_RETURN(space.record, ReadRecord(database));
  const v1::SpaceRecord& record = space.record;
  FIRTH_RETURN_IF_ERROR(RunOnThreads(2, [&](size_t part) {
    if (part == 0) return ReadLearned(database, "", parts, space);
    FIRTH_RETURN_IF_ERROR(ReadLexicon(database, "words", space.vocabulary.words));
    FIRTH_RETURN_IF_ERROR(ReadLexicon(database, "contexts", space.contexts));
    FIRTH_RETURN_IF_ERROR(ReadLexicon(database, "phrases", space.phrases.rules));
    return database.Read("counts", space.vocabulary.counts);
  }));
  if (record.options().subwords())
    FIRTH_RETURN_IF_ERROR(database.Read("known_ngrams", space.known_ngrams));
  if (parts == Parts::kAll && record.options().model() == v1::MODEL_BLEND) space.members.resize(2);
  for (size_t i = 0; i < space.members.size(); ++i) {
    Space& member = space.members[i];
    FIRTH_RETURN_IF_ERROR(ParseRecord(database, MemberPrefix(i) + "record", member.record));
    FIRTH_RETURN_IF_ERROR(ReadLearned(database, MemberPrefix(i), parts, member));
  }
  if (record.searchable_documents() > 0) {
    Documents& documents = space.documents;
    FIRTH_RETURN_IF_ERROR(ReadLexicon(database, "document_ids", documents.ids));
    FIRTH_RETURN_IF_ERROR(
        ReadVectors(database, "documents", record.sparse(), record.words(), documents.vectors));
    FIRTH_RETURN_IF_ERROR(database.Read("term_weights", documents.term_weights));
  }
  if (space.vocabulary.size() != record.words() || space.vectors.rows() != record.words() ||
      space.vocabulary.counts.size() != record.words() ||
      space.vectors.dimension() != record.dimension()) {
    return database.Damaged("its arrays do not match its record");
  }
  return space;
}

}  // namespace firth
