#include "hep/program_text.h"

#include "pipeline/program.h"
#include "toy.h"

namespace optimizer::hep {
namespace {

// What the planner runs, and nothing of how it was written.
bool runs_alike(const Program& a, const Program& b) {
  return std::ranges::equal(a.instructions, b.instructions, [](const auto& x, const auto& y) {
    return x.kind == y.kind && x.rules == y.rules && x.looks_at_parents == y.looks_at_parents && x.order == y.order &&
           x.limit == y.limit && (x.subprogram == nullptr || runs_alike(*x.subprogram, *y.subprogram));
  });
}

std::string repeated(std::string_view text, std::size_t times) {
  std::string result;
  while (times-- > 0) result += text;
  return result;
}

struct HepTextTest : ToyFixture {
  HepTextTest() {
    add_rule(info("AToB", RuleKind::rewrite), "a(X)", "b(X)");
    add_rule(info("BToC", RuleKind::rewrite), "b(X)", "c(X)");
    add_rule(info("Convert", RuleKind::converter), "c(X)", "d(X)");
    add_rule(info("Share", RuleKind::common_subexpression), "d(X)", "e(X)");
    add_rule(info("Run", RuleKind::implementation), "e(X)", "e(X)");
  }

  // The program as it prints, or its mistake.
  std::string read(std::string_view text) const {
    const auto parsed = parse_program(text, registry);
    const auto* mistake = std::get_if<ProgramMistake>(&parsed);
    if (mistake == nullptr) return to_text(std::get<Program>(parsed));
    return std::to_string(mistake->line) + ":" + std::to_string(mistake->column) + " " + mistake->message +
           (mistake->nearest_name.empty() ? "" : " -> " + mistake->nearest_name);
  }
};

TEST_F(HepTextTest, EveryInstructionPrintsAndParsesBack) {
  ProgramBuilder inner(registry);
  inner.match_order(MatchOrder::bottom_up).begin_group().rule("BToC").rule_class("toy").converters().end_group();
  ProgramBuilder outer(registry);
  outer.match_limit(3).collection({"BToC", "AToB"}).match_limit(no_match_limit).subprogram(inner.build());
  const Program program = outer.common_subexpressions().build();
  const std::string text = to_text(program);
  EXPECT_EQ(text,
            "limit 3;\nrules BToC, AToB;\nlimit none;\nrepeat {\n  order bottom_up;\n  group {\n    rule BToC;\n"
            "    class toy;\n    converters;\n  }\n}\ncommon_subexpressions;");
  EXPECT_TRUE(runs_alike(std::get<Program>(parse_program(text, registry)), program));
  EXPECT_FALSE(runs_alike(std::get<Program>(parse_program("limit 4" + text.substr(7), registry)), program));
}

TEST_F(HepTextTest, TheBuiltInProgramParsesBack) {
  const std::string text = to_text(built_in_program());
  const Program parsed = std::get<Program>(parse_program(text));
  EXPECT_TRUE(runs_alike(parsed, built_in_program()));
  EXPECT_EQ(to_text(parsed), text);
}

TEST_F(HepTextTest, EachOrderHasItsOwnName) {
  const auto order = [&](const char* text) { return std::get<Program>(parse_program(text)).instructions[0].order; };
  EXPECT_EQ(order("order depth_first"), MatchOrder::depth_first);
  EXPECT_EQ(order("order arbitrary"), MatchOrder::arbitrary);
  EXPECT_EQ(order("order top_down"), MatchOrder::top_down);
  EXPECT_EQ(order("order bottom_up"), MatchOrder::bottom_up);
}

TEST_F(HepTextTest, CaseSpacingCommentsAndSemicolonsDoNotMatter) {
  const std::string plain = "repeat {\n  rules AToB, BToC;\n}\nlimit none;";
  EXPECT_EQ(read("REPEAT{Rule atob,btoc}LIMIT NONE"), plain);
  EXPECT_EQ(read("-- {\r\n;repeat\t/* } */{ rules AToB -- x\r\n ,\r\n BToC;; } limit/**/none --"), plain);
  EXPECT_EQ(read(" /* */ ; "), "");
}

TEST_F(HepTextTest, AnUnknownWordGetsItsPlaceAndTheNearestName) {
  EXPECT_EQ(read("rule AToB;\r\n  rule btok"), "2:8 expected a rule, but found \"btok\" -> BToC");
  EXPECT_EQ(read("/* \u00e9 */ repaet {}"), "1:9 expected an instruction, but found \"repaet\" -> repeat");
  EXPECT_EQ(read("class tyo"), "1:7 expected a class of rewrite rules, but found \"tyo\" -> toy");
  EXPECT_EQ(read("order topdown"), "1:7 expected a match order, but found \"topdown\" -> top_down");
}

TEST_F(HepTextTest, OtherMistakesSayWhatIsWrong) {
  EXPECT_EQ(read("rules AToB,"), "1:12 expected a rule, but found the end");
  EXPECT_EQ(read("rule Run"), "1:6 Run is an implementation rule, which rewrites nothing");
  EXPECT_EQ(read("repeat rule AToB"), "1:8 expected \"{\", but found \"rule\"");
  EXPECT_EQ(read("group { rule AToB"), "1:7 this \"{\" is not closed");
  EXPECT_EQ(read("rule AToB }"), "1:11 expected an instruction, but found \"}\"");
  EXPECT_EQ(read("rule AToB /* no end"), "1:11 this comment does not end");
  EXPECT_TRUE(read("group { limit 1 }").starts_with("1:9 expected a choice of rules"));
  for (const char* limit : {"limit", "limit -1", "limit 1x", "limit 4294967296"}) {
    EXPECT_NE(read(limit).find("expected a number up to 4294967295"), std::string::npos) << limit;
  }
}

TEST_F(HepTextTest, SizeAndNestingEndAtTheirLimits) {
  const auto nested = [](std::size_t depth) { return repeated("repeat{", depth) + repeated("}", depth); };
  EXPECT_TRUE(read(nested(max_program_nesting)).starts_with("repeat {"));
  EXPECT_EQ(read(nested(max_program_nesting + 1)), "1:57 repeat nests at most 8 deep");
  EXPECT_TRUE(read(repeated("limit 1\n", max_program_instructions)).starts_with("limit 1;"));
  EXPECT_EQ(read(repeated("limit 1\n", max_program_instructions + 1)), "501:1 a program has at most 500 instructions");
  EXPECT_EQ(read(repeated(" ", max_program_bytes)), "");
  EXPECT_EQ(read(repeated(" ", max_program_bytes + 1)), "1:32769 a program has at most 32768 bytes");
}

}  // namespace
}  // namespace optimizer::hep
