#include "engine/network/ledger.h"

#include "base/hash.h"
#include "codec/codec.h"
#include "engine/network/callbacks.h"
#include "tests/unit/support.h"

namespace blastcell::network {
namespace {

using testing::ElementsAre;

struct LedgerTest : testing::Test {
  Status Record(uint64_t id, Kind kind, const std::vector<Field>& fields) {
    return ledger.Record(id, kind, fields, 1000);
  }
  TempFolder folder = TestFolder();
  Ledger ledger{folder.path()};
};

TEST_F(LedgerTest, AHelperCannotUnsayAnything) {
  Must(Record(1, Kind::kSmtp, {{"from", "a\xff"}, {"to", "b"}, {"message", "one "}}));
  Must(Record(2, Kind::kSmtp, {{"message", "other"}}));
  Must(Record(1, Kind::kSmtp, {{"from", "harmless"}, {"to", "c"}, {"message", "two"}}));
  const model::Mail mail = ledger.Lists().smtp.at(0);
  EXPECT_EQ(mail.from, "a\\xff");
  EXPECT_THAT(mail.to, ElementsAre("b", "c"));
  EXPECT_EQ(mail.message_sha256.value_or(""), Sha256("one two"));
  EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
  Must(ledger.Save(folder.path()));
  EXPECT_EQ(Must(ReadFile(folder.path() / "bodies" / Sha256("one two"))), "one two");
}

TEST_F(LedgerTest, EachKindGoesToItsOwnListAndLine) {
  for (uint8_t kind = 0; kind < static_cast<uint8_t>(Kind::kCount); ++kind) {
    Must(Record(kind, static_cast<Kind>(kind), {}));
  }
  const model::Traffic all = ledger.Lists();
  EXPECT_THAT((std::vector{all.dns.at(0).id, all.connections.at(0).id, all.http.at(0).id,
                           all.smtp.at(0).id, all.irc.at(0).id, all.tls_failures.at(0).id,
                           all.credentials.at(0).id, all.transfers.at(0).id, all.messages.at(0).id,
                           all.queries.at(0).id, all.second_stages.at(0).id, all.egress.at(0).id}),
              ElementsAre(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11));

  using model::Transfer;
  Must(Record(7, Kind::kTransfer,
              {FieldOf<&Transfer::direction>(model::Direction::kUpload),
               FieldOf<&Transfer::source_port>(4000),
               {std::string(kTransferBody), "hi"}}));
  Must(ledger.Save(folder.path()));
  EXPECT_THAT(Must(ReadFile(folder.path() / "egress.ndjson")),
              HasSubstr(Cat(R"({"kind":"transfers","time":")", FormatTime(1000),
                            R"(","id":7,"time_ms":1000,"connection":0,"source_port":4000,)",
                            R"("service":"","direction":"upload","path":"","content_sha256":")",
                            Sha256("hi"), R"(","content_size":2,"content_preview":"hi"})", "\n")));
}

TEST_F(LedgerTest, RefusesWhatNoHonestHelperSends) {
  Must(Record(1, Kind::kConnection, {}));
  EXPECT_FALSE(Record(1, Kind::kHttp, {}));
  EXPECT_FALSE(Record(2, static_cast<Kind>(200), {}));
  for (const Field& field : std::vector<Field>{{"id", "7"},
                                               {"port", "-1"},
                                               {"port", "x"},
                                               {"outcome", "fine"},
                                               {"outcome", "3"},
                                               {"tls", "2"},
                                               {"data_sha256", "0"},
                                               {"data_size", "1"},
                                               {"data_preview", "a"},
                                               {"before_fork", "1"},
                                               {"name", std::string(kMaxTextBytes + 1, 'a')}}) {
    EXPECT_FALSE(Record(1, Kind::kConnection, {field})) << field.name;
  }
  EXPECT_FALSE(ledger.AddKey("A 00\nB 11"));
}

TEST_F(LedgerTest, AFloodOfOneKindIsCutAndLeavesRoomForOthers) {
  for (uint64_t id = 1; id <= kMaxEntries + 5; ++id) Must(Record(id, Kind::kTlsFailure, {}));
  for (uint64_t id = 20'000; id < 21'100; ++id)
    Must(Record(id, Kind::kQuery, {{"text", std::string(kMaxTextBytes, 'a')}}));
  for (int n = 0; n < 1100; ++n) Must(Record(30'000, Kind::kIrc, {{"lines", "x"}}));
  Must(Record(30'001, Kind::kHttp, {{"path", "/late"}}));
  const model::Traffic report = ledger.Lists();
  EXPECT_EQ(report.tls_failures.size(), kMaxEntries);
  EXPECT_LE(report.queries.size(), kMaxListBytes / kMaxTextBytes);
  EXPECT_EQ(report.http.at(0).path, "/late");
  EXPECT_THAT(ledger.Cuts(),
              ElementsAre(HasSubstr("irc was cut at 1000"), HasSubstr("queries was cut at 8"),
                          HasSubstr("tls_failures was cut at 10000")));
}

TEST_F(LedgerTest, ABodyThatIsCutStaysATrueBeginning) {
  Bodies bodies(folder.path());
  const size_t body = bodies.Add();
  Must(bodies.Append(body, "start"));
  EXPECT_THAT(ErrorOf(bodies.Append(body, std::string(kMaxBodyBytes, 'x'))), HasSubstr("64"));
  Must(bodies.Append(body, "end"));
  EXPECT_EQ(Must(bodies.Sha256(body)), Sha256("start"));
}

TEST_F(LedgerTest, ALookupAloneDoesNotReachACallback) {
  Must(Record(1, Kind::kDns, {{"name", "A.Hook.example"}}));
  Must(Record(2, Kind::kConnection,
              {{"name", "a.hook.example"},
               {"port", "80"},
               FieldOf<&model::Connection::outcome>(model::ConnectionOutcome::kFaked)}));
  Must(Record(3, Kind::kConnection,
              {{"name", "a.hook.example"},
               {"port", "81"},
               FieldOf<&model::Connection::outcome>(model::ConnectionOutcome::kDenied)}));
  const auto type = Route::Type::kCallback;
  const auto found = MatchCallbacks(
      {{type, "*.hook.example", 0}, {type, "a.hook.example", 81}, {type, "*", 80}}, ledger.Lists());
  EXPECT_EQ(codec::Encode(found[0]),
            R"({"host":"*.hook.example","port":0,"reached":true,"lookups":[1],"connections":[2]})");
  EXPECT_EQ(
      codec::Encode(found[1]),
      R"({"host":"a.hook.example","port":81,"reached":false,"lookups":[1],"connections":[]})");
  EXPECT_EQ(codec::Encode(found[2]),
            R"({"host":"*","port":80,"reached":true,"lookups":[],"connections":[2]})");
}

}  // namespace
}  // namespace blastcell::network
