// The guards are tested on the policy alone: nothing here sends a packet.
#include "engine/network/egress.h"

#include "base/text.h"
#include "tests/unit/support.h"

namespace blastcell::network {
namespace {

std::vector<Address> Addresses(const std::string& list) {
  std::vector<Address> all;
  for (const std::string& text : Split(list, ' ')) all.push_back(Address::Parse(text).value());
  return all;
}

Status Check(const std::string& resolved, const Policy& policy = {}) {
  return Must(EgressPolicy::Create(policy)).Check(Addresses(resolved), Addresses("203.0.113.9"));
}

const Policy kAllOpen{{"0.0.0.0/0", "::/0"}};

TEST(Egress, AllowsPublicAddresses) {
  for (const char* address :
       {"192.0.2.1", "198.51.100.7", "2001:db8::1", "::ffff:192.0.2.1", "64:ff9b::192.0.2.1",
        "172.15.255.255", "172.32.0.0", "100.63.255.255", "100.128.0.0", "169.253.255.255"}) {
    EXPECT_TRUE(Check(address)) << address;
  }
}

TEST(Egress, DeniesPrivateAddressesUnlessTheOperatorOpensThem) {
  for (const char* address :
       {"127.0.0.1", "127.255.255.254", "::1", "10.0.0.1", "172.16.0.1", "172.31.255.255",
        "192.168.1.1", "100.64.0.1", "198.18.0.1", "fd12::1", "fec0::1", "::ffff:10.0.0.1",
        "64:ff9b::7f00:1", "2002:c0a8:101::", "203.0.113.9", "::ffff:203.0.113.9"}) {
    EXPECT_THAT(ErrorOf(Check(address)), HasSubstr("only the server's settings")) << address;
    EXPECT_TRUE(Check(address, kAllOpen)) << address;
  }
  EXPECT_TRUE(Check("10.1.255.255", {{"10.1.0.0/16"}}));
  EXPECT_FALSE(Check("10.2.0.0", {{"10.1.0.0/16"}}));
  EXPECT_FALSE(Check("::ffff:10.0.0.1", {{"::/0"}}));
}

TEST(Egress, NothingOpensMetadataOrLinkLocalAddresses) {
  for (const char* address : {"169.254.169.254",
                              "169.254.170.2",
                              "100.100.100.200",
                              "168.63.129.16",
                              "192.0.0.192",
                              "fd00:ec2::254",
                              "fd20:ce::254",
                              "::ffff:169.254.169.254",
                              "::169.254.169.254",
                              "::ffff:0:a9fe:a9fe",
                              "64:ff9b::a9fe:a9fe",
                              "64:ff9b:1::a9fe:a9fe",
                              "2002:a9fe:a9fe::",
                              "2001::1",
                              "fe80::1",
                              "0.0.0.0",
                              "::",
                              "224.0.0.1",
                              "255.255.255.255",
                              "ff02::1"}) {
    EXPECT_FALSE(Check(address, kAllOpen)) << address;
    EXPECT_FALSE(Check(address, {{address}})) << address;
  }
}

// The resolver reads these as numbers, without asking anyone.
TEST(Egress, DeniesEverySpelling) {
  const EgressPolicy policy = Must(EgressPolicy::Create({}));
  for (const char* host :
       {"2130706433", "0x7f000001", "0177.0.0.1", "127.1", "0", "0xa9.0xfe.0xa9.0xfe", "2852039166",
        "0251.0376.0251.0376", "169.254.43518", "0:0:0:0:0:ffff:a9fe:a9fe"}) {
    EXPECT_FALSE(policy.Check(Must(Resolve(host)), {})) << host;
  }
}

TEST(Egress, ANameThatRebindsOrMixesInAPrivateAddressIsDenied) {
  const EgressPolicy policy = Must(EgressPolicy::Create({}));
  EXPECT_TRUE(policy.Check(Addresses("192.0.2.1"), {}));
  EXPECT_FALSE(policy.Check(Addresses("169.254.169.254"), {}));
  EXPECT_FALSE(policy.Check(Addresses("192.0.2.1 10.0.0.1"), {}));
  EXPECT_FALSE(policy.Check(Addresses("::1 192.0.2.1"), {}));
}

TEST(Egress, RefusesAMistypedRange) {
  for (const char* range : {"10.0.0.0/33", "10/8", "", "10.0.0.0/", "lan"}) {
    EXPECT_THAT(ErrorOf(EgressPolicy::Create({{range}})), HasSubstr("is not a range")) << range;
  }
}

TEST(Allowlist, ReadsEntriesAsPeopleWriteThem) {
  const auto routes =
      Must(ParseAllowlist({" Files.Example.:443 ", "*.cdn.example:80", "[2001:DB8:0::1]:22"}));
  EXPECT_TRUE(routes[0].Covers("files.example", 443));
  EXPECT_FALSE(routes[0].Covers("files.example", 80));
  EXPECT_FALSE(routes[0].Covers("files.example.other.example", 443));
  EXPECT_TRUE(routes[1].Covers("a.b.cdn.example", 80));
  EXPECT_FALSE(routes[1].Covers("cdn.example", 80));
  EXPECT_FALSE(routes[1].Covers("notcdn.example", 80));
  EXPECT_TRUE(routes[2].Covers("2001:db8::1", 22));
}

TEST(Allowlist, NamesTheMistake) {
  const std::pair<const char*, const char*> cases[] = {
      {"files.example", "HOST:PORT"},    {"https://files.example:443", "HOST:PORT"},
      {"2001:db8::1:80", "[ADDRESS]"},   {"a.example:0", "1 to 65535"},
      {"a.example:65536", "1 to 65535"}, {"a.example:*", "1 to 65535"},
      {"*:80", "not a host name"},       {"*.1:80", "not a host name"},
      {":80", "not a host name"},        {"a b:80", "not a host name"}};
  for (const auto& [entry, expected] : cases)
    EXPECT_THAT(ErrorOf(ParseAllowlist({entry})), HasSubstr(expected)) << entry;
  EXPECT_THAT(ErrorOf(ParseAllowlist(std::vector<std::string>(65, "a.example:1"))),
              HasSubstr("at most 64"));
  EXPECT_THAT(ErrorOf(Validate({.mode = "real"})), HasSubstr("\"fake\" or \"none\""));
}

}  // namespace
}  // namespace blastcell::network
