#include "trainer/corpus/chunk_encoder.h"

#include <simdjson.h>

#include "lib/text/utf8.h"
#include "trainer/corpus/token_stream.h"

namespace firth {

struct ChunkEncoder::Json {
  simdjson::dom::parser parser;
};

ChunkEncoder::ChunkEncoder(const CorpusSource& source, v1::Tokenizer tokenizer, bool name_documents)
    : source_(source),
      name_documents_(name_documents),
      tokenizer_(tokenizer),
      json_(std::make_unique<Json>()) {}

ChunkEncoder::~ChunkEncoder() = default;

void ChunkEncoder::AddText(std::string_view text, EncodedChunk& encoded) {
  const auto add = [&](std::string_view token) {
    if (token.size() > kMaxWordBytes) {
      ++overlong_tokens;
      return;
    }
    encoded.ids.push_back(counted.Add(token, 1));
  };
  const Space* base = source_.phrased_as;
  if (base == nullptr || base->phrases.rules.size() == 0) return tokenizer_.Split(text, add);
  std::ranges::for_each(base->phrases.Join(tokenizer_.Split(text), base->vocabulary.words), add);
}

Status ChunkEncoder::AddJsonLine(std::string_view line, EncodedChunk& encoded, std::string& id) {
  simdjson::dom::object object;
  if (const auto error = json_->parser.parse(line.data(), line.size()).get(object)) {
    return Invalid(
        "expected one JSON object on each line (for plain text, pass --documents lines): {}",
        simdjson::error_message(error));
  }
  for (const std::string& field : source_.text_fields) {
    const auto value = object.at_key_case_insensitive(field);
    std::string_view text;
    if (value.get(text) != simdjson::SUCCESS && !value.is_null()) {
      return Invalid("no text in a field called {}: name the field with --text-field",
                     Quoted(field));
    }
    AddText(text, encoded);
  }
  simdjson::dom::element value;
  if (name_documents_ &&
      object.at_key_case_insensitive(source_.id_field).get(value) == simdjson::SUCCESS) {
    id = value.is_string() ? std::string(value.get_string().value()) : simdjson::minify(value);
  }
  return OkStatus();
}

Status ChunkEncoder::Encode(const TextChunk& chunk, EncodedChunk& encoded) {
  const auto end_document = [&](const auto& make_id) {
    if (!encoded.ids.empty() && encoded.ids.back() == kEndOfDocument) return;
    encoded.ids.push_back(kEndOfDocument);
    if (name_documents_) encoded.document_ids.push_back(EscapeInvalidUtf8(make_id()));
  };
  if (chunk.layout == DocumentLayout::kFiles) {
    AddText(chunk.text, encoded);
    if (chunk.ends_file) end_document([&] { return chunk.file; });
    return OkStatus();
  }
  const std::string_view text = chunk.text;
  uint64_t number = chunk.first_line;
  const auto place = [&] { return fmt::format("{}:{}", chunk.file, number); };
  size_t newline = text.find('\n');
  for (size_t start = 0; start <= text.size();) {
    if (newline < start) newline = text.find('\n', start);
    std::string_view line = text.substr(start, newline - start);
    line = line.substr(0, line.find('\r'));
    const size_t end = start + line.size();
    std::string id;
    if (chunk.layout == DocumentLayout::kLines) {
      AddText(line, encoded);
    } else if (!Trim(line).empty()) {
      if (const Status status = AddJsonLine(line, encoded, id); !status.ok())
        return At(place(), status);
    }
    if (end < text.size() || chunk.ends_file)
      end_document([&] { return id.empty() ? place() : id; });
    start = end + (text.substr(end).starts_with("\r\n") ? 2 : 1);
    ++number;
  }
  return OkStatus();
}

}  // namespace firth
