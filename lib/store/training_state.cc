#include "lib/store/training_state.h"

#include "lib/store/database.h"

namespace firth {
namespace {

// Eight bits move a row by under a hundredth of its length, which is less than a few steps of
// training do.
void SaveRounded(const Matrix& matrix, const std::string& name, Part& part) {
  QuantizedMatrix(matrix, QuantizedMatrix::Precision::kInt8).Save(name, part);
}

StatusOr<Matrix> Expanded(const Part& part, const std::string& name) {
  FIRTH_ASSIGN_OR_RETURN(const QuantizedMatrix matrix, QuantizedMatrix::Open(part, name));
  return matrix.ToMatrix();
}

void SaveOutputs(const Space& network, Part& part) {
  SaveRounded(network.outputs, "outputs", part);
  QuantizedMatrix(network.positions, QuantizedMatrix::Precision::kFloat).Save("positions", part);
}

Status OpenOutputs(const Part& part, Space& network) {
  FIRTH_ASSIGN_OR_RETURN(network.outputs, Expanded(part, "outputs"));
  FIRTH_ASSIGN_OR_RETURN(network.positions, Expanded(part, "positions"));
  return OkStatus();
}

std::string MemberName(size_t index) { return fmt::format("member{}", index); }

PartMap TrainingPartsOf(const Space& space) {
  if (!space.stored_training_state.empty()) return space.stored_training_state;
  PartMap parts;
  SaveOutputs(space, parts["network"]);
  for (size_t i = 0; i < space.members.size(); ++i) {
    const Space& member = space.members[i];
    Part& part = parts[MemberName(i)];
    part.Put("record", Array<char>::Copy(member.record.SerializeAsString()));
    SaveRounded(*member.vectors.dense(), "vectors", part);
    SaveRounded(member.subwords.ToMatrix(), "subwords", part);
    SaveOutputs(member, part);
  }
  return parts;
}

}  // namespace

Status WriteTrainingState(const fs::path& version, const Space& space) {
  if (!space.has_training_state()) return OkStatus();
  const fs::path folder = TrainingFolderOf(version);
  std::error_code error;
  fs::create_directory(folder, error);
  if (error) return SystemError("cannot make " + folder.string(), error.value());
  return WriteDatabase(folder, {}, TrainingPartsOf(space));
}

Status ReadTrainingState(const fs::path& version, Space& space) {
  if (std::error_code error; !fs::exists(TrainingFolderOf(version), error)) return OkStatus();
  FIRTH_ASSIGN_OR_RETURN(const Database database, Database::Open(TrainingFolderOf(version)));
  FIRTH_ASSIGN_OR_RETURN(PartMap parts, database.MapParts({}));
  FIRTH_RETURN_IF_ERROR(OpenOutputs(parts["network"], space));
  while (parts.contains(MemberName(space.members.size()))) {
    const Part& part = parts[MemberName(space.members.size())];
    Space& member = space.members.emplace_back();
    FIRTH_ASSIGN_OR_RETURN(const Array<char> record, part.Get<char>("record"));
    if (!member.record.ParseFromArray(record.data(), record.size()))
      return database.Damaged("a member's record does not parse");
    FIRTH_ASSIGN_OR_RETURN(member.vectors, Expanded(part, "vectors"));
    FIRTH_ASSIGN_OR_RETURN(member.subwords, QuantizedMatrix::Open(part, "subwords"));
    FIRTH_RETURN_IF_ERROR(OpenOutputs(part, member));
  }
  space.stored_training_state = std::move(parts);
  return OkStatus();
}

}  // namespace firth
