#include "server/rpc/wire.h"

#include <optional>

#include <google/protobuf/descriptor.h>
#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/wire_format_lite.h>

namespace firth {
namespace {

using google::protobuf::internal::WireFormatLite;

// The most that one field can add to a message, beyond its own bytes. A nested message comes with
// its strings' headers, and an unknown field with a set to hold it.
constexpr size_t kMessageBytes = 128;
constexpr size_t kFieldBytes = 96;

// The overhead of the fields up to the stream's limit, or nothing if they are malformed.
std::optional<size_t> OverheadOf(const google::protobuf::Descriptor& type,
                                 google::protobuf::io::CodedInputStream& stream) {
  size_t bytes = kMessageBytes;
  while (const uint32_t tag = stream.ReadTag()) {
    const auto* field = type.FindFieldByNumber(WireFormatLite::GetTagFieldNumber(tag));
    const WireFormatLite::WireType kind = WireFormatLite::GetTagWireType(tag);
    // Groups are older than proto3, and could nest unknown fields without limit.
    if (kind == WireFormatLite::WIRETYPE_START_GROUP) return std::nullopt;
    if (kind != WireFormatLite::WIRETYPE_LENGTH_DELIMITED || !field || !field->message_type()) {
      if (!WireFormatLite::SkipField(&stream, tag)) return std::nullopt;
      bytes += kFieldBytes;
      continue;
    }
    int length = 0;
    if (!stream.ReadVarintSizeAsInt(&length) || !stream.IncrementRecursionDepth())
      return std::nullopt;
    const auto outer = stream.PushLimit(length);
    const std::optional<size_t> nested = OverheadOf(*field->message_type(), stream);
    if (!nested || !stream.DecrementRecursionDepthAndPopLimit(outer)) return std::nullopt;
    bytes += *nested;
  }
  return bytes;
}

}  // namespace

Status ParseWithin(Reservation& memory, std::string_view encoded,
                   google::protobuf::Message& message) {
  constexpr size_t kUncountedBytes = 256;
  std::optional<size_t> overhead = kMessageBytes * (encoded.size() / 2 + 1);
  if (encoded.size() > kUncountedBytes) {
    google::protobuf::io::CodedInputStream stream(reinterpret_cast<const uint8_t*>(encoded.data()),
                                                  encoded.size());
    overhead = OverheadOf(*message.GetDescriptor(), stream);
  }
  if (overhead) FIRTH_RETURN_IF_ERROR(memory.Grow(encoded.size() + *overhead));
  if (overhead && message.ParseFromArray(encoded.data(), encoded.size())) return OkStatus();
  return Invalid("the body is not a {}", message.GetTypeName());
}

}  // namespace firth
