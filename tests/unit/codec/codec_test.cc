#include "codec/schema.h"
#include "tests/unit/support.h"

namespace blastcell::codec {
namespace {

enum class Colour { kRed, kLightBlue };
BOOST_DESCRIBE_ENUM(Colour, kRed, kLightBlue)

struct Named {
  std::string name;
  static void Annotate(Notes<Named>& notes) { notes(&Named::name).Size(1, 3); }
};
BOOST_DESCRIBE_STRUCT(Named, (), (name))

struct Tree : Named {
  Colour colour = Colour::kRed;
  Nullable<uint16_t> port;
  std::optional<std::string> template_;
  std::optional<Nullable<bool>> flag;
  std::vector<Tree> children;
  Boxed<Tree> twin;
};
BOOST_DESCRIBE_STRUCT(Tree, (Named), (colour, port, template_, flag, children, twin))

struct Order {
  std::string item;
  int count = 7;
  std::variant<double, std::string> when;
  std::map<std::string, std::string> labels;
  uint64_t big = 0;
  Any extra;
  static void Annotate(Notes<Order>& notes) {
    notes.HasDefaults();
    notes(&Order::item).Required().OneOf({"tea", "milk"});
    notes(&Order::count).Range(1, 10).About("How many.");
    notes(&Order::labels).Size(0, 1).Keys().Size(1, 2);
  }
};
BOOST_DESCRIBE_STRUCT(Order, (), (item, count, when, labels, big, extra))

struct Forgetful : Named {
  int listed = 0;
  std::optional<int> forgotten;
};
static_assert(detail::HasMoreThan<Forgetful>(std::make_index_sequence<2>()));
static_assert(!detail::HasMoreThan<Forgetful>(std::make_index_sequence<3>()));

TEST(Codec, KeepsAbsentAndNullApart) {
  for (const char* text :
       {R"({"name":"a","colour":"red","port":null,"children":[]})",
        R"({"name":"a","colour":"light_blue","port":80,"template":"t","flag":null,"children":[)"
        R"({"name":"äöü","colour":"red","port":null,"flag":true,"children":[]}],)"
        R"("twin":{"name":"c","colour":"red","port":65535,"children":[]}})"}) {
    EXPECT_EQ(Encode(Must(Decode<Tree>(text, "tree"))), text);
  }
}

TEST(Codec, NamesThePlaceOfAMistake) {
  const auto error = [](const char* text) { return ErrorOf(Decode<Tree>(text, "tree")); };
  EXPECT_EQ(error("[]"), "tree must be an object");
  EXPECT_EQ(error(R"({"name":"a"})"), "tree needs 'colour'");
  EXPECT_EQ(error(R"({"name":null})"), "tree.name must be a text");
  EXPECT_EQ(error(R"({"name":"abcd"})"), "tree.name must have at most 3 characters");
  EXPECT_EQ(error(R"({"colour":"Red"})"), "tree.colour must be one of red, light_blue");
  EXPECT_EQ(error(R"({"port":65536})"), "tree.port must be at most 65535");
  EXPECT_EQ(error(R"({"port":-1})"), "tree.port must be at least 0");
  EXPECT_EQ(error(R"({"port":1e300})"), "tree.port must be at most 65535");
  EXPECT_EQ(error(R"({"children":[{"port":1.5}]})"),
            "tree.children[0].port must be a whole number");
  EXPECT_THAT(error(R"({"\u001bnmae":1})"),
              HasSubstr("tree.\\x1bnmae is unknown; the members are name,"));
  EXPECT_THAT(error("{"), HasSubstr("tree: not valid JSON"));
}

TEST(Codec, DefaultsStandForAbsentAndNullMembers) {
  const auto order = [](const char* text) { return Decode<Order>(text, "order"); };
  EXPECT_EQ(Must(order(R"({"item":"tea","count":null})")).count, 7);
  EXPECT_EQ(ErrorOf(order(R"({"item":null})")), "order needs 'item'");
  EXPECT_EQ(ErrorOf(order(R"({"item":"gin"})")), "order.item must be one of tea, milk");
  EXPECT_EQ(ErrorOf(order(R"({"count":11})")), "order.count must be from 1 to 10");
  EXPECT_EQ(ErrorOf(order(R"({"when":[]})")), "order.when must be a number or a text");
  EXPECT_EQ(ErrorOf(order(R"({"labels":{"abc":""}})")),
            "the name of order.labels.abc must have at most 2 characters");
  const char* full = R"({"item":"tea","count":1,"when":"now","labels":{"a":"b"},)"
                     R"("big":18446744073709551615,"extra":[1,{"x":null}]})";
  EXPECT_EQ(Encode(Must(order(full))), full);
}

TEST(Codec, SkipsUnknownMembersOnlyOnRequest) {
  EXPECT_FALSE(Decode<Named>(R"({"name":"a","more":1})", "x"));
  EXPECT_EQ(Must(Decode<Named>(R"({"name":"a","more":1})", "x", Unknown::kSkip)).name, "a");
}

TEST(Codec, KnowsThePublicNamesOfMembersAndValues) {
  const Tree tree;
  const std::vector<Field> fields = FieldsOf(tree, &Tree::template_, &Tree::name);
  EXPECT_EQ(fields[0].name, "template");
  EXPECT_TRUE(IsNull(fields[0].view));
  EXPECT_EQ(fields[1].name, "name");
  EXPECT_EQ(WordFor(Colour::kLightBlue), "light_blue");
  EXPECT_EQ(FromWord<Colour>("light_blue"), Colour::kLightBlue);
  EXPECT_EQ(FromWord<Colour>("green"), std::nullopt);
}

TEST(Schema, SaysWhatIsWrittenAndWhatIsAccepted) {
  SchemaWriter writer("#/$defs/");
  EXPECT_EQ(Dump(writer.Output(TypeOf<Tree>())), R"({"$ref":"#/$defs/CodecTree"})");
  const Json tree = writer.Definitions()["CodecTree"];
  EXPECT_EQ(Dump(tree["required"]), R"(["name","colour","port","children"])");
  EXPECT_EQ(Dump(tree["properties"]["twin"]), R"({"$ref":"#/$defs/CodecTree"})");

  const Json order = SchemaWriter::Input(TypeOf<Order>());
  EXPECT_EQ(Dump(order["required"]), R"(["item"])");
  EXPECT_EQ(order["additionalProperties"], false);
  EXPECT_EQ(Dump(order["properties"]["count"]),
            R"({"anyOf":[{"type":"integer","minimum":1,"maximum":10},{"type":"null"}],)"
            R"("description":"How many."})");
}

}  // namespace
}  // namespace blastcell::codec
