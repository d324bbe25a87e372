// The server's reading of a helper that has been taken over.
#include "base/wire.h"
#include "codec/json.h"
#include "engine/network/ledger.h"
#include "tests/fuzz/seeds.h"

using namespace blastcell;
using namespace blastcell::network;

struct Notices {
  std::vector<Notice> all;
  void Fields(auto& field) { field(all); }
};

extern "C" int LLVMFuzzerInitialize(int*, char***) {
  const Notice mail{.id = 1,
                    .kind = Kind::kSmtp,
                    .fields = {{"to", "a"}, {"connection", "2"}, {"message", "b"}},
                    .text = "KEY 00"};
  return WriteSeeds({wire::Encode(Notices{{mail, mail}})});
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  Ledger ledger(std::filesystem::temp_directory_path());
  const Notices notices = wire::Decode<Notices>(Input(data, size)).value_or(Notices());
  for (const Notice& notice : notices.all) {
    (void)ledger.Record(notice.id, notice.kind, notice.fields, 0);
    (void)ledger.AddKey(notice.text);
  }
  (void)codec::ToJson(ledger.Lists()).dump();  // Throws on invalid UTF-8.
  return 0;
}
