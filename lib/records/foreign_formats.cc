#include "lib/records/foreign_formats.h"

#include <algorithm>
#include <array>

namespace firth {
namespace {

using namespace std::string_view_literals;

struct Signature {
  ForeignFormat format;
  std::vector<std::string_view> starts;
  std::string_view extensions;  // With a space on each side of each.
  std::string_view inside;      // A zip's member.
};

const std::vector<Signature>& Signatures() {
  static const std::vector<Signature> signatures = {
      {{"Parquet", R"(convert it, as with duckdb -c "COPY (FROM 'FILE.parquet') TO 'FILE.json'")"},
       {"PAR1"},
       " parquet "},
      {{"Arrow", "convert it to JSON Lines, as with pandas.read_feather or Dataset.to_json"},
       {"ARROW1", "FEA1"},
       " arrow feather "},
      {{"Avro or ORC", "export it as JSON Lines or CSV"}, {"Obj\1", "ORC"}, " avro orc "},
      {{"SQLite", "export a table, as with sqlite3 -header -csv FILE 'SELECT * FROM TABLE'"},
       {"SQLite format 3"},
       " sqlite "},
      {{"PDF", "convert it to text, as with pdftotext FILE"}, {"%PDF-"}, " pdf "},
      {{"a Word document", "convert it to text, as with pandoc -t plain FILE, or save it as text"},
       {},
       " docx doc odt ",
       "word/"},
      {{"a spreadsheet of Excel or OpenDocument", "save it as CSV UTF-8"},
       {},
       " xlsx xlsm xlsb xls ods ",
       "xl/"},
      {{"a PowerPoint presentation", "save it as PDF, and convert that with pdftotext"},
       {},
       " pptx ppt odp ",
       "ppt/"},
      {{"EPUB", "convert it to text, as with pandoc -t plain FILE"}, {}, " epub ", "epub+zip"},
      {{"RTF", "convert it to text, as with pandoc -t plain FILE"}, {"{\\rtf"}},
      {{"NumPy's format", "write each word and its values on a line of text"},
       {"\x93NUMPY"},
       " npy npz "},
      {{"a Python pickle",
        "load it in Python and save it as text, as with gensim's save_word2vec_format"},
       {"\x80\2", "\x80\3", "\x80\4", "\x80\5"},
       " pkl pickle pt "},
      {{"an office document", "save it as text or as CSV UTF-8"}, {"\xD0\xCF\x11\xE0", "PK\3\4"}},
      {{"a 7-Zip or RAR archive", "unpack it first"}, {"7z\xBC\xAF", "Rar!"}, " 7z rar "},
      {{"a PNG image", "extract its text first"}, {"\x89PNG"}, " png "},
      {{"a JPEG image", "extract its text first"}, {"\xFF\xD8\xFF"}, " jpg jpeg "},
      {{"an image", "extract its text first"},
       {"GIF8", "II*\0"sv, "MM\0*"sv},
       " gif webp avif ico bmp tif tiff "},
      {{"sound or video", "transcribe it first"},
       {"ID3", "OggS", "RIFF", "fLaC"},
       " mp3 mp4 m4a mov webm wav "},
  };
  return signatures;
}

// Text can start with ORC or be called notes.doc, but it has no control bytes.
bool HasControlBytes(std::string_view start) {
  return std::ranges::any_of(start,
                             [](unsigned char c) { return c < '\t' || (c > '\r' && c < '\x1A'); });
}

}  // namespace

StatusOr<std::optional<ForeignFormat>> IdentifyForeign(Input& bytes) {
  FIRTH_ASSIGN_OR_RETURN(const std::string_view start, bytes.Peek(4096));
  const bool may_be_foreign = start.starts_with("%PDF-") || start.starts_with("{\\rtf") ||
                              start.starts_with("\x89PNG") || HasControlBytes(start);
  const bool utf16 = start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF");
  if (!may_be_foreign || utf16) return std::nullopt;
  const std::string extension = ' ' + ExtensionOf(bytes.name()) + ' ';
  for (const Signature& signature : Signatures()) {
    const bool in_zip = !signature.inside.empty() && start.starts_with("PK") &&
                        start.find(signature.inside) != start.npos;
    if (in_zip || signature.extensions.find(extension) != std::string_view::npos ||
        std::ranges::any_of(signature.starts, [&](auto magic) { return start.starts_with(magic); }))
      return signature.format;
  }
  return std::nullopt;
}

Status ReadOneTextFile(const fs::path& path, const std::string& encoding, InputVisitor visit) {
  return ReadOneFile(path, {}, "name one of them", [&](Input& bytes) {
    FIRTH_ASSIGN_OR_RETURN(const auto foreign, IdentifyForeign(bytes));
    return foreign ? foreign->Refusal(bytes.name()) : ReadDecoded(bytes, encoding, visit);
  });
}

}  // namespace firth
