#include "cli/parser.h"

#include "tests/unit/support.h"

namespace blastcell::cli {
namespace {

using Words = std::vector<std::string>;

class Parser : public testing::Test {
 protected:
  Parser() {
    const auto nothing = [](Session&) { return 0; };
    Command& exec = root.Add("box", "").Add("exec", "");
    exec.Option("ID", id, "").Required();
    exec.Option("--count", count, "").Range(1, 99);
    exec.Option("--timeout", timeout, "");
    exec.Option("--mode", mode, "").OneOf({"fake", "none"});
    exec.Option("--meta", meta, "");
    exec.Rest("CMD", rest, true);
    exec.Run(nothing);
    Command& scan = root.Add("scan", "");
    scan.Option("PATH", paths, "").Required();
    scan.Option("--meta", meta, "");
    scan.Rest("ARGS", rest);
    scan.Run(nothing);
  }

  Command root{.name = "tool"};
  std::string id, mode;
  int64_t count = 1;
  double timeout = 0;
  Words meta, rest, paths;
};

TEST_F(Parser, ReadsValuesAsPeopleMeanThem) {
  const Invocation found =
      Must(Parse(root, {"box", "exec", "--count=010", "x", "--mode", "NONE", "--timeout", "0.5",
                        "--json", "--", "ls", "--", "-l", ""}));
  EXPECT_TRUE(found.json);
  EXPECT_EQ(std::tie(id, count, mode, timeout), std::tuple("x", 10, "none", 0.5));
  EXPECT_EQ(rest, (Words{"ls", "--", "-l", ""}));
}

TEST_F(Parser, ACommandNeedsNoDashes) {
  EXPECT_FALSE(Must(Parse(root, {"box", "exec", "x", "ls", "-l", "--json", "[a]"})).json);
  EXPECT_EQ(rest, (Words{"ls", "-l", "--json", "[a]"}));
}

TEST_F(Parser, AListTakesOneValueAtATimeAndOddNamesStayWhole) {
  Must(Parse(root,
             {"scan", "--meta", "a=1", "[x,y]", "scan", "--meta", "b=[2]", "a b", "box", "++"}));
  EXPECT_EQ(meta, (Words{"a=1", "b=[2]"}));
  EXPECT_EQ(paths, (Words{"[x,y]", "scan", "a b", "box", "++"}));
}

TEST_F(Parser, NamesEachMistake) {
  const std::pair<Words, const char*> cases[] = {
      {{}, "a command is needed"},
      {{"box"}, "exec"},
      {{"box", "exex"}, "'exex' is not a command; see `tool box --help`"},
      {{"box", "exec"}, "ID is required"},
      {{"box", "exec", "x"}, "CMD is required"},
      {{"box", "exec", "x", "--frob", "--", "ls"}, "unknown option --frob"},
      {{"box", "exec", "x", "--count", "0", "ls"}, "--count must be a whole number from 1 to 99"},
      {{"box", "exec", "x", "--timeout", "nan", "ls"}, "--timeout must be a number"},
      {{"box", "exec", "x", "--timeout", "5s", "ls"}, "not '5s'"},
      {{"box", "exec", "x", "--mode", "real", "ls"}, "--mode must be one of fake, none"},
      {{"scan", "x", "--frob"}, "--frob"}};
  for (const auto& [words, expected] : cases) {
    rest.clear();
    EXPECT_THAT(ErrorOf(Parse(root, words)), HasSubstr(expected));
  }
}

TEST_F(Parser, HelpIsForTheNamedCommand) {
  EXPECT_THAT(Must(Parse(root, {"box", "exec", "--help"})).text, HasSubstr("--mode fake|none"));
}

}  // namespace
}  // namespace blastcell::cli
