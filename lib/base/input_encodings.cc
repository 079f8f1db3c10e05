#include <array>

#include <unicode/ucnv.h>
#include <unicode/unistr.h>

#include "lib/base/input.h"

namespace firth {
namespace {

Status VisitConverted(Input& raw, const char* encoding, InputVisitor visit) {
  UErrorCode error = U_ZERO_ERROR;
  const icu::LocalUConverterPointer from(ucnv_open(encoding, &error));
  const icu::LocalUConverterPointer to(ucnv_open("UTF-8", &error));
  if (U_FAILURE(error)) return Invalid("unknown encoding '{}': try one like latin1", encoding);
  std::array<UChar, 1024> pivot{};
  UChar* pivot_source = pivot.data();
  UChar* pivot_target = pivot.data();
  Input converted(raw.name(), [&](std::span<char> out) -> StatusOr<size_t> {
    char* target = out.data();
    for (bool last = false; target == out.data() && !last;) {
      // No encoding turns a byte into more than three bytes of UTF-8.
      FIRTH_ASSIGN_OR_RETURN(const std::string_view bytes, raw.Peek(out.size() / 4));
      const char* source = bytes.data();
      last = bytes.empty();
      ucnv_convertEx(to.getAlias(), from.getAlias(), &target, out.data() + out.size(), &source,
                     source + bytes.size(), pivot.data(), &pivot_source, &pivot_target,
                     pivot.data() + pivot.size(), false, last, &error);
      if (U_FAILURE(error))
        return Invalid("{}: not {}: {}", raw.name(), encoding, u_errorName(error));
      raw.Skip(source - bytes.data());
    }
    return static_cast<size_t>(target - out.data());
  });
  return visit(converted);
}

}  // namespace

Status ReadDecoded(Input& bytes, const std::string& encoding, InputVisitor visit) {
  FIRTH_ASSIGN_OR_RETURN(const std::string_view start, bytes.Peek(4));
  UErrorCode error = U_ZERO_ERROR;
  int32_t mark_bytes = 0;
  const char* marked = ucnv_detectUnicodeSignature(start.data(), start.size(), &mark_bytes, &error);
  bytes.Skip(mark_bytes);
  if (marked == nullptr) {
    return encoding.empty() ? visit(bytes) : VisitConverted(bytes, encoding.c_str(), visit);
  }
  return std::string_view(marked) == "UTF-8" ? visit(bytes) : VisitConverted(bytes, marked, visit);
}

std::optional<std::string> Decoded(std::string_view bytes, const std::string& encoding) {
  const icu::UnicodeString text(bytes.data(), static_cast<int32_t>(bytes.size()), encoding.c_str());
  if (text.isBogus()) return std::nullopt;
  std::string decoded;
  return text.toUTF8String(decoded);
}

}  // namespace firth
