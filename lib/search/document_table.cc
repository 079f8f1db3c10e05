#include "lib/search/document_table.h"

namespace firth {

StatusOr<google::protobuf::Struct> FieldsOf(const Document& document) {
  google::protobuf::Struct fields;
  if (fields.ParseFromArray(document.fields.data(), document.fields.size())) return fields;
  return absl::DataLossError("a document's stored fields cannot be read");
}

bool DocumentTable::Builder::Add(const Document& document) {
  const auto [number, added] = ids_.Add(document.id);
  starts_.resize(kBounds * ids_.size());
  uint64_t* start = &starts_[kBounds * number];
  for (const std::string_view text :
       {document.title, document.body, document.queries, document.fields}) {
    *start++ = text_.size();
    text_.Append(text);
  }
  *start = text_.size();
  return added;
}

DocumentTable DocumentTable::Builder::Finish() && {
  DocumentTable table;
  table.ids_ = std::move(ids_);
  table.text_ = Array(std::move(text_));
  table.starts_ = Array<uint64_t>::Copy(starts_);
  return table;
}

StatusOr<DocumentTable> DocumentTable::Open(const Part& part) {
  DocumentTable table;
  FIRTH_ASSIGN_OR_RETURN(table.ids_, part.GetLexicon("documents.ids"));
  FIRTH_ASSIGN_OR_RETURN(table.text_, part.Get<char>("documents.text"));
  FIRTH_ASSIGN_OR_RETURN(table.starts_, part.Get<uint64_t>("documents.starts"));
  return table;
}

void DocumentTable::Save(Part& part) const {
  part.Put("documents.ids", ids_);
  part.Put("documents.text", text_);
  part.Put("documents.starts", starts_);
}

Document DocumentTable::operator[](uint32_t document) const {
  const std::span<const uint64_t> starts = starts_.subspan(kBounds * document, kBounds);
  const auto text = [&](size_t i) {
    const std::span<const char> bytes = text_.subspan(starts[i], starts[i + 1] - starts[i]);
    return std::string_view(bytes.data(), bytes.size());
  };
  return {ids_[document], text(0), text(1), text(2), text(3)};
}

}  // namespace firth
