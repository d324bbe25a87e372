// MQTT 3.1, 3.1.1 and 5.
#include "engine/network/helper/bytes.h"
#include "engine/network/helper/services/services.h"

namespace blastcell::network::helper {
namespace {

using namespace std::string_literals;

enum MqttPacket {
  kConnect = 1,
  kConnAck,
  kPublish,
  kPubAck,
  kPubRec,
  kPubRel,
  kPubComp,
  kSubscribe,
  kSubAck,
  kUnsubscribe,
  kUnsubAck,
  kPingReq,
  kPingResp,
  kDisconnect
};
constexpr size_t kMaxTopicsAtOnce = 100;  // So that an answer's length fits in one byte.

uint32_t VariableNumber(const std::function<uint32_t()>& next_byte) {
  uint32_t value = 0;
  for (int shift = 0; shift < 28; shift += 7) {
    const uint32_t byte = next_byte();
    value |= (byte & 127) << shift;
    if (byte < 128) break;
  }
  return value;
}

std::string String(Cursor& cursor) { return std::string(cursor.Take(cursor.Number(2))); }

class MqttSession {
 public:
  explicit MqttSession(Conversation& conversation) : conversation_(conversation) {}

  bool Handle(uint32_t first_byte, Cursor body) {
    switch (first_byte >> 4) {
      case kConnect:
        Connect(body);
        return true;
      case kPublish:
        Publish(first_byte >> 1 & 3, body);
        return true;
      case kPubRel:
        Send(kPubComp, body.Take(2));
        return true;
      case kSubscribe:
        Subscribe(body);
        return true;
      case kUnsubscribe:
        Send(kUnsubAck, Cat(body.Take(2), version5_ ? "\0\0"s : ""));
        return true;
      case kPingReq:
        Send(kPingResp, "");
        return true;
      default:
        return false;
    }
  }

 private:
  void Send(MqttPacket type, std::string_view body) {
    conversation_.stream.Write(Cat(BigEndian(type << 12 | body.size(), 2), body));
  }

  void SkipProperties(Cursor& body) const {
    if (version5_) body.Take(VariableNumber([&] { return body.Number(1); }));
  }

  void Connect(Cursor& body) {
    String(body);
    version5_ = body.Number(1) == 5;
    const uint32_t flags = body.Number(1);
    body.Take(2);
    SkipProperties(body);
    conversation_.NoteMessage("mqtt", "", "CONNECT " + String(body));
    if ((flags & 0x04) != 0) {
      SkipProperties(body);
      std::string topic = String(body);
      conversation_.NoteMessage("mqtt", std::move(topic), "WILL " + String(body));
    }
    std::string user = (flags & 0x80) != 0 ? String(body) : "";
    if ((flags & 0xc0) != 0) conversation_.NoteCredential("mqtt", std::move(user), String(body));
    Send(kConnAck, version5_ ? "\0\0\0"s : "\0\0"s);
  }

  void Publish(uint32_t quality, Cursor& body) {
    std::string topic = String(body);
    const std::string_view id = body.Take(quality > 0 ? 2 : 0);
    SkipProperties(body);
    conversation_.NoteMessage("mqtt", std::move(topic), std::string(body.rest()));
    if (quality > 0) Send(quality == 1 ? kPubAck : kPubRec, id);
  }

  void Subscribe(Cursor& body) {
    std::string granted = Cat(body.Take(2), version5_ ? "\0"s : "");
    SkipProperties(body);
    while (!body.rest().empty() && granted.size() < kMaxTopicsAtOnce) {
      conversation_.NoteMessage("mqtt", String(body), "SUBSCRIBE");
      granted += static_cast<char>(body.Number(1) & 3);
    }
    Send(kSubAck, granted);
  }

  Conversation& conversation_;
  bool version5_ = false;
};

}  // namespace

bool LooksLikeMqtt(std::string_view first) {
  Cursor cursor(first);
  if (cursor.Number(1) != kConnect << 4) return false;
  VariableNumber([&] { return cursor.Number(1); });
  const std::string name = String(cursor);
  return name == "MQTT" || name == "MQIsdp";
}

void ServeMqtt(Conversation& conversation) {
  Stream& stream = conversation.stream;
  const auto next_byte = [&] { return Cursor(stream.ReadMessage(1).value_or("")).Number(1); };
  for (MqttSession session(conversation); !stream.Peek().empty();) {
    const uint32_t first_byte = next_byte();
    const auto body = stream.ReadMessage(VariableNumber(next_byte));
    if (!body || !session.Handle(first_byte, Cursor(*body))) return;
  }
}

}  // namespace blastcell::network::helper
