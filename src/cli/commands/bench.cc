#include "bench/bench.h"

#include <fmt/core.h>

#include "base/text.h"
#include "cli/command.h"

namespace blastcell::cli {
namespace {

struct BenchFlags {
  std::string suite = "core";
  int64_t rounds = 0;
};

std::string Spread(const bench::Percentiles& figures, const std::string& unit) {
  return fmt::format("{:.1f} / {:.1f} {}", figures.p50, figures.p99, unit);
}

void PrintBenchReport(const bench::Report& report) {
  std::vector<std::vector<std::string>> rows = {
      {"MEASURE", "RATIO", "TARGET", "OURS p50 / p99", "BASELINE p50 / p99"}};
  for (const auto& [name, figure] : report.figures) {
    rows.push_back({name, fmt::format("{:.3f}", report.ratios.at(name)),
                    fmt::format("{} {}", figure.target, figure.met ? "met" : "MISSED"),
                    Spread(figure.ours, figure.unit), Spread(figure.baseline, figure.unit)});
  }
  PrintTable(rows);
  if (!report.details) return;
  for (const auto& [name, detail] : *report.details) {
    const auto* parts = std::get_if<bench::Values>(&detail);
    if (parts == nullptr) {
      Print(Cat("\n", name, ": ", codec::Encode(detail), "\n"));
      continue;
    }
    rows = {{name, ""}};
    for (const auto& [part, value] : *parts) {
      const auto* figures = std::get_if<bench::Percentiles>(&value);
      rows.push_back(
          {"  " + part, figures != nullptr ? Spread(*figures, "") : codec::Encode(value)});
    }
    Print("\n");
    PrintTable(rows);
  }
}

}  // namespace

void AddBenchCommand(Command& root) {
  Command& command = root.Add("bench", "Measure this host against a baseline");
  auto& flags = command.Keep<BenchFlags>();
  command.Option("SUITE", &flags.suite, "What to measure").OneOf(bench::Bench::Suites());
  command.Option("--rounds", &flags.rounds, "How often to repeat each measurement")
      .Shown("N")
      .Range(1, 1000);
  command.Run([&flags](Session& session) -> Expected<int> {
    client::Client& api = *TRY(session.Api());
    const bench::Report report =
        TRY(bench::Bench::RunSuite(flags.suite, api, static_cast<int>(flags.rounds), Say));
    session.json() ? PrintJson(report) : PrintBenchReport(report);
    return kExitOk;
  });
}

}  // namespace blastcell::cli
