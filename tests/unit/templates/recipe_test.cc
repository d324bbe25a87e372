#include "engine/templates/recipe.h"

#include "engine/templates/inputs.h"
#include "tests/unit/support.h"

namespace blastcell::templates {
namespace {

Expected<Recipe> Parse(std::string_view text) {
  return ParseDocument(text, "t.toml").and_then([](const Node& node) { return ParseRecipe(node); });
}

TEST(Recipe, KeepsTheOrderOfTheFile) {
  const Recipe recipe = Must(Parse(R"(name = "web"
    memory = "2 GiB"
    copy = { "z" = "/z", "a" = "/a" }
    setup = ["one", "two"]
    env = { PORT = 80 })"));
  EXPECT_EQ(recipe.memory_mb, 2048U);
  EXPECT_EQ(recipe.parent.text, "base");
  EXPECT_EQ(TextsOf(recipe.Files()), (std::vector<std::string>{"z", "a"}));
  EXPECT_EQ(recipe.setup[1].where, "t.toml:4: setup");
  EXPECT_EQ(recipe.env, std::vector<std::string>{"PORT=80"});
}

TEST(Recipe, ReadsAFileAsWindowsSavesIt) {
  const Recipe recipe =
      Must(Parse("\xef\xbb\xbfName = \"Web\"\r\nSETUP = \"\"\"\r\na\r\nb\"\"\"\r\n"));
  EXPECT_EQ(recipe.name, "web");
  EXPECT_EQ(recipe.setup[0].text, "a\nb");
}

TEST(Recipe, MistakesNameFileLineAndKey) {
  const std::pair<const char*, const char*> cases[] = {
      {"pakages = []", "t.toml:2: pakages: unknown key"},
      {"cpus = 0", "t.toml:2: cpus: must be a whole number from 1 to 32"},
      {"memory = \"1 TB\"", "t.toml:2: memory: must be"},
      {"memory = \"99999999999999999999 GiB\"", "t.toml:2: memory: must be"},
      {"packages = [\n\"jq\",\n\"-o x\"]", "t.toml:4: packages: `-o x` is not one Debian package"},
      {"packages = \"bash-\"", "is not one Debian package"},
      {"copy = { a = \"b\" }", "t.toml:2: copy.a: must be an absolute path"},
      {"copy = { a.txt = \"/b\" }", "put a key that has dots in quotes"},
      {"env = { \"A B\" = \"c\" }", "env.A B: is not a name"},
      {"start = [\"a\"]", "t.toml:2: start: must be a text"},
      {"allow = \"nowhere\"", "t.toml:2: allow: "},
      {"rootfs = \"a\"\nimage = \"b\"", "t.toml:3: image: give `rootfs` or `image`"},
      {"rootfs = \"a\"\npackages = \"jq\"", "t.toml:3: packages: Debian 12 packages cannot"},
      {"NAME = \"b\"", "t.toml:2: NAME: is given twice"},
      {"setup = \"open", "t.toml:2: "},
  };
  for (const auto& [line, message] : cases) {
    EXPECT_THAT(ErrorOf(Parse(Cat("name = \"a\"\n", line))), HasSubstr(message));
  }
  EXPECT_EQ(ErrorOf(Parse("")), "t.toml: `name` is missing");
  EXPECT_THAT(ErrorOf(Parse("name = \"../a\"")), HasSubstr("t.toml:1: name: "));
}

TEST(Recipe, DeepNestingIsRefused) {
  for (const int depth : {20, 3900, 100'000}) {
    std::string key = "a";
    for (int i = 0; i < depth; ++i) key += ".a";
    EXPECT_THAT(ErrorOf(Parse(key + " = 1")), HasSubstr("more than"));
  }
}

TEST(Inputs, NoNameLeadsOutOfTheInputs) {
  EXPECT_EQ(InputName("./a//b/"), "a/b");
  EXPECT_EQ(InputName("."), "");
  for (const char* path : {"/etc/passwd", "..", "../..", "a/../../b", "/"}) {
    EXPECT_TRUE(InputName(path).starts_with(".outside/")) << path;
    EXPECT_EQ(InputName(path).find(".."), std::string::npos) << path;
  }
}

TEST(Inputs, AFileInsideANamedFolderIsSentOnce) {
  const TempFolder folder = TestFolder();
  Must(MakeFolders(folder.path() / "a/b"));
  const auto inputs = Must(LocalInputs(folder.path() / "t.toml", {{"a/b"}, {"a"}, {"./a"}}));
  ASSERT_EQ(inputs.size(), 2U);
  EXPECT_EQ(inputs[0].first, "a");
  EXPECT_THAT(ErrorOf(LocalInputs(folder.path() / "t.toml", {{"c", "t.toml:3: copy.c"}})),
              HasSubstr("t.toml:3: copy.c: c does not exist"));
}

TEST(Inputs, TheHashFollowsNamesContentAndTheExecuteBit) {
  std::set<std::string> hashes;
  for (const auto& [name, content, mode] : {std::tuple("a", "1", 0600),
                                            {"b", "1", 0600},
                                            {"a", "2", 0600},
                                            {"a", "1", 0700},
                                            {"a", "1", 0640}}) {
    const TempFolder folder = TestFolder();
    Must(WriteFile(folder.path() / name, content, mode));
    hashes.insert(Must(HashTree(folder.path())));
  }
  EXPECT_EQ(hashes.size(), 4U);
}

}  // namespace
}  // namespace blastcell::templates
