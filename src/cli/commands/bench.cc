#include "bench/bench.h"

#include <fmt/core.h>

#include "base/text.h"
#include "cli/command.h"

namespace blastcell::cli {
namespace {

struct Flags {
  std::string suite = "core";
  int64_t rounds = 0;
};

std::string Spread(const Json& summary, const std::string& unit) {
  return fmt::format("{:.1f} / {:.1f} {}", Real(summary, "p50"), Real(summary, "p99"), unit);
}

void PrintReport(const Json& report) {
  std::vector<std::vector<std::string>> rows = {
      {"MEASURE", "RATIO", "TARGET", "OURS p50 / p99", "BASELINE p50 / p99"}};
  for (const auto& [name, figure] : Member(report, "figures").items()) {
    const std::string unit = Text(figure, "unit");
    rows.push_back(
        {name, fmt::format("{:.3f}", Real(Member(report, "ratios"), name)),
         fmt::format("{} {}", Real(figure, "target"), Flag(figure, "met") ? "met" : "MISSED"),
         Spread(Member(figure, "ours"), unit), Spread(Member(figure, "baseline"), unit)});
  }
  PrintTable(rows);
  for (const auto& [name, detail] : Member(report, "details").items()) {
    if (!detail.is_object()) {
      Print(Cat("\n", name, ": ", Dump(detail), "\n"));
      continue;
    }
    rows = {{name, ""}};
    for (const auto& [part, value] : detail.items()) {
      rows.push_back({"  " + part, value.contains("p50") ? Spread(value, "") : Dump(value)});
    }
    Print("\n");
    PrintTable(rows);
  }
}

}  // namespace

void AddBenchCommand(Command& root) {
  Command& command = root.Add("bench", "Measure this host against a baseline");
  auto& flags = command.Keep<Flags>();
  command.Option("SUITE", &flags.suite, "What to measure").OneOf(bench::Bench::Suites());
  command.Option("--rounds", &flags.rounds, "How often to repeat each measurement")
      .Shown("N")
      .Range(1, 1000);
  command.Run([&flags](Session& session) -> Expected<int> {
    client::Client& api = *TRY(session.Api());
    const Json report =
        TRY(bench::Bench::RunSuite(flags.suite, api, static_cast<int>(flags.rounds), Say));
    session.json() ? PrintJson(report) : PrintReport(report);
    return kExitOk;
  });
}

}  // namespace blastcell::cli
