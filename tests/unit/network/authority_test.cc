#include "engine/network/authority.h"

#include <openssl/x509v3.h>

#include "engine/network/openssl.h"
#include "tests/unit/support.h"

namespace blastcell::network {
namespace {

TEST(Authority, IssuesForTheGuestsClockAndNeverGivesItsKey) {
  const TempFolder folder = TestFolder();
  const auto authority = Must(Authority::Open(folder.path()));
  EXPECT_EQ(Must(Authority::Open(folder.path()))->certificate(), authority->certificate());
  EXPECT_THAT(authority->certificate(), testing::Not(HasSubstr("PRIVATE")));
  const Certificate root = ReadCertificate(BioOver(authority->certificate()));

  const int64_t then = ParseTime("2041-01-01").value();
  const std::string issued = Must(authority->Issue("a.example", then));
  const Bio pem = BioOver(issued);
  const Certificate leaf = ReadCertificate(pem);
  EXPECT_EQ(X509_verify(leaf.get(), X509_get0_pubkey(root.get())), 1);
  EXPECT_EQ(X509_check_host(leaf.get(), "a.example", 0, 0, nullptr), 1);
  EXPECT_EQ(X509_check_ca(leaf.get()), 0);
  EXPECT_EQ(ASN1_TIME_cmp_time_t(X509_get0_notBefore(leaf.get()), then / 1000), -1);
  EXPECT_EQ(ASN1_TIME_cmp_time_t(X509_get0_notAfter(leaf.get()), then / 1000), 1);
  EXPECT_NE(X509_check_private_key(root.get(), ReadKey(pem).get()), 1);
  EXPECT_FALSE(ReadKey(pem));
  EXPECT_FALSE(authority->Issue("a.example,DNS:*", then));
}

}  // namespace
}  // namespace blastcell::network
