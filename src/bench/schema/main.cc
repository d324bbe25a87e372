// Prints the schema of a benchmark's report for scripts/generate. Every other report is in the
// OpenAPI document, and this has the same form as a job's entry there.
#include <iostream>

#include "base/json.h"
#include "bench/report.h"
#include "codec/schema.h"

int main() {
  namespace codec = blastcell::codec;
  codec::SchemaWriter writer("#/components/schemas/");
  blastcell::Json document;
  document["report"] = writer.Output(codec::TypeOf<blastcell::bench::Report>());
  document["schemas"] = writer.Definitions();
  std::cout << blastcell::Dump(document) << '\n';
}
