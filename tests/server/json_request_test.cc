// Protobuf's own JSON printer and parser are the reference.
#include "server/http/json_request.h"

#include <array>
#include <cmath>
#include <random>
#include <string>

#include <google/protobuf/util/json_util.h>
#include <google/protobuf/util/message_differencer.h>

#include "firth/v1/service.pb.h"
#include "server/rpc/dispatcher.h"
#include "tests/support/support.h"

namespace firth {
namespace {

Status ParseJson(const std::string& json, google::protobuf::Message& message,
                 size_t budget_bytes = 1 << 30) {
  MemoryBudget budget(budget_bytes);
  Reservation memory(budget);
  return ParseJsonWithin(memory, json, message);
}

void FillAtRandom(google::protobuf::Message& message, std::mt19937_64& random) {
  using google::protobuf::FieldDescriptor;
  if (message.GetDescriptor()->well_known_type() ==
      google::protobuf::Descriptor::WELLKNOWNTYPE_VALUE) {
    constexpr std::array kValues = {"-2.5", R"("7")", "true", "[]",
                                    R"([null, {"a": [0], "": {}}])"};
    ASSERT_TRUE(
        google::protobuf::util::JsonStringToMessage(kValues[random() % kValues.size()], &message)
            .ok());
    return;
  }
  const auto& fields = *message.GetReflection();
  for (int i = 0; i < message.GetDescriptor()->field_count(); ++i) {
    const FieldDescriptor* field = message.GetDescriptor()->field(i);
    for (size_t left = random() % 4; left > 0; --left) {
      const uint64_t bits = random() >> random() % 64;
      const double real =
          std::ldexp(static_cast<int32_t>(bits), static_cast<int>(random() % 200) - 110);
#define FIRTH_SET(TYPE, Type, value)                                 \
  case FieldDescriptor::CPPTYPE_##TYPE:                              \
    field->is_repeated() ? fields.Add##Type(&message, field, value)  \
                         : fields.Set##Type(&message, field, value); \
    break;
      switch (field->cpp_type()) {
        FIRTH_SET(INT32, Int32, bits)
        FIRTH_SET(INT64, Int64, bits)
        FIRTH_SET(UINT32, UInt32, bits)
        FIRTH_SET(UINT64, UInt64, bits)
        FIRTH_SET(FLOAT, Float, real)
        FIRTH_SET(DOUBLE, Double, real)
        FIRTH_SET(BOOL, Bool, bits % 2)
        FIRTH_SET(ENUM, EnumValue, bits % 5)
        FIRTH_SET(STRING, String, std::string(bits % 200, ',') + "\"\\\n\x01<é😀")
        case FieldDescriptor::CPPTYPE_MESSAGE:
          FillAtRandom(field->is_repeated() ? *fields.AddMessage(&message, field)
                                            : *fields.MutableMessage(&message, field),
                       random);
      }
#undef FIRTH_SET
    }
  }
}

TEST(JsonRequest, ReadsWhatProtobufPrintsForEveryRequest) {
  std::mt19937_64 random(1);
  for (int i = 0; i < 20 * Dispatcher::service().method_count(); ++i) {
    const auto* prototype = google::protobuf::MessageFactory::generated_factory()->GetPrototype(
        Dispatcher::service().method(i / 20)->input_type());
    google::protobuf::Arena arena;
    google::protobuf::Message& sent = *prototype->New(&arena);
    google::protobuf::Message& received = *prototype->New(&arena);
    FillAtRandom(sent, random);
    google::protobuf::util::JsonPrintOptions options;
    options.preserve_proto_field_names = i % 2 == 0;
    options.always_print_enums_as_ints = i % 3 == 0;
    options.add_whitespace = i % 5 == 0;
    std::string json;
    ASSERT_TRUE(google::protobuf::util::MessageToJsonString(sent, &json, options).ok());
    ASSERT_OK(ParseJson(json, received)) << json;
    ASSERT_TRUE(google::protobuf::util::MessageDifferencer::Equals(sent, received)) << json;
  }
}

TEST(JsonRequest, AgreesWithProtobufOnWhatPeopleType) {
  for (const std::string json : {R"({"k": "7"})",
                                 R"({"k": 7.0})",
                                 R"({"k": 1e2})",
                                 R"({"k": null, "word": null})",
                                 R"({"k": 7.5})",
                                 R"({"k": -1})",
                                 R"({"k": 4294967296})",
                                 R"({"k": ""})",
                                 R"({"k": true})",
                                 R"({"k": [1]})",
                                 R"({"k": 1, "k": 2})",
                                 R"({"word": 5})",
                                 R"({"word": "\ud83d\ude00"})",
                                 R"({"word": "\ud83d"})",
                                 R"({"word": "a", "vector": {}})",
                                 R"({"metric": 2})",
                                 R"({"metric": "METRIC_DOT"})",
                                 R"({"metric": "nearest"})",
                                 R"({"vector": {"values": ["NaN", "-Infinity", "0.5", 3]}})",
                                 R"({"vector": {"values": [3.4028235e38]}})",
                                 R"({"vector": {"values": [1e39]}})",
                                 R"({"vector": {"values": []}})",
                                 R"({"vector": [1]})",
                                 R"({"wrod": "a"})",
                                 R"({"k": 1} x)",
                                 "[]",
                                 "{"}) {
    v1::NeighborsRequest ours;
    v1::NeighborsRequest theirs;
    const bool valid = google::protobuf::util::JsonStringToMessage(json, &theirs).ok();
    EXPECT_EQ(ParseJson(json, ours).ok(), valid) << json;
    EXPECT_EQ(ours.DebugString(), valid ? theirs.DebugString() : "") << json;
  }
}

TEST(JsonRequest, NamesTheFieldAtFault) {
  v1::BatchNeighborsRequest request;
  EXPECT_THAT(ErrorOf(ParseJson(R"({"requests": [{"k": "ten"}]})", request)),
              HasSubstr("requests: k: expected uint32, found 'ten'"));
}

TEST(JsonRequest, RefusesAShortBodyThatWouldBecomeALargeMessage) {
  std::string json = R"({"requests": [{})";
  for (int i = 0; i < 100'000; ++i) json += ",{}";
  v1::BatchNeighborsRequest request;
  EXPECT_THAT(ErrorOf(ParseJson(json + "]}", request, 4'000'000)), HasSubstr("RESOURCE_EXHAUSTED"));
}

}  // namespace
}  // namespace firth
