#include "probe/flows/mutate/defects.hpp"

#include <gtest/gtest.h>

#include <algorithm>

#include "probe/flows/random.hpp"

namespace wireprobe {
namespace {

using enum SourceLanguage;
using Texts = std::vector<std::string>;

Texts mutants(std::string_view source, SourceLanguage language) {
  Texts texts;
  for (const Defect& defect : find_defects(source, language)) texts.push_back(defect.apply(source));
  return texts;
}

Texts dropped(std::string_view source, SourceLanguage language) {
  Texts texts;
  for (const Defect& defect : find_defects(source, language)) {
    if (defect.description.starts_with("«dropped»")) texts.emplace_back(defect.span.of(source));
  }
  return texts;
}

TEST(Defects, FlipsComparisonsAndMovesBounds) {
  EXPECT_EQ(mutants("x = a < b", python), (Texts{"x = a >= b", "x = a <= b"}));
  EXPECT_EQ(mutants("let x = a === b", javascript), Texts{"let x = a !== b"});
  EXPECT_EQ(mutants("x = [a for a in b if a in c]", python), Texts{"x = [a for a in b if a not in c]"});
  EXPECT_EQ(mutants("x = a is not b", python), Texts{"x = a is  b"});
}

TEST(Defects, ChangesConstantsWithinTheirType) {
  EXPECT_EQ(mutants("int a = 41u;", cpp), Texts{"int a = 42u;"});
  EXPECT_EQ(mutants("int a = 0xff;", cpp), Texts{"int a = 0xfe;"});
  EXPECT_EQ(mutants("int a = 1'000;", cpp), Texts{"int a = 1001;"});
  EXPECT_EQ(mutants("x = 0.5e-3", python), Texts{"x = 1.5e-3"});
  EXPECT_EQ(mutants("let a = pair.0;", rust), Texts{});
}

TEST(Defects, LengthensEveryFormOfString) {
  EXPECT_EQ(mutants(R"(x = rb'\'#')", python), Texts{R"(x = rb'X\'#')"});
  EXPECT_EQ(mutants(R"-(auto x = R"a(")" // 1)a";)-", cpp), Texts{R"-(auto x = R"a(X")" // 1)a";)-"});
  EXPECT_EQ(mutants(R"(let x = r#"" 1"#;)", rust), Texts{R"(let x = r#"X" 1"#;)"});
  EXPECT_EQ(mutants("var x = `\\` // 1", go), Texts{"var x = `X\\` // 1"});
  EXPECT_EQ(mutants("let x = `${`}` + '`'}` // 1", javascript), Texts{"let x = `X${`}` + '`'}` // 1"});
}

TEST(Defects, LeavesCommentsAndDocstringsAlone) {
  EXPECT_EQ(mutants("\xef\xbb\xbf'''a == 1'''\r\n# it's 1\r\ndef f():\r\n  \"b\"  # 2\r\n", python), Texts{});
  EXPECT_EQ(mutants("#!/bin/node 1\nlet a = /['/]1/ // 2 'b'\n/* 3\n */", javascript), Texts{});
  EXPECT_EQ(mutants("// a \\\n 1\nchar a = '\"'; /* \"1\" */\n#if 0\nint b = 2;\n#endif\n", cpp), Texts{});
  EXPECT_EQ(mutants("/* /* 1 */ 2 */ fn f<'a>(x: &'a str) {} // it's 3", rust), Texts{});
  EXPECT_EQ(mutants("var a = '\\'' // 1", go), Texts{});
}

TEST(Defects, LeavesImportsTypesAndTestsAlone) {
  EXPECT_EQ(mutants("#include \"a.h\"\nvoid f(std::vector<int>&& a);", cpp), Texts{});
  EXPECT_EQ(mutants("import (\n\"fmt\"\n)\nvar c chan<- int", go), Texts{});
  EXPECT_EQ(mutants("import a from 'a'\nconst b = require('b')", javascript), Texts{});
  EXPECT_EQ(mutants("#[serde(rename = \"a\")]\nstruct A;\n#[cfg(test)]\nmod t { fn f() { g(1); } }", rust),
            Texts{});
}

TEST(Defects, DropsCallsAssignmentsAndJumpsButNoDeclaration) {
  EXPECT_EQ(dropped("n = 0\ndef f(a):\n  a.b(c,\n d)\n  if a: return\n  n = 1\n  x: int\n", python),
            (Texts{"a.b(c,\n d)", "return", "n = 1"}));
  EXPECT_EQ(dropped("int f() { std::string s(a); if (a) g(); for (;; ++i) n += 1; return n; }", cpp),
            (Texts{"g();", "n += 1;"}));
  EXPECT_EQ(dropped("func f() {\n a := g()\n defer h()\n for i = 0; i < n; i++ {\n n++\n }\n}", go),
            (Texts{"defer h()", "n++"}));
  EXPECT_EQ(dropped("class A { m() { a\n.b()\nconst c = {d, e: f()}; return c } }", javascript),
            (Texts{"a\n.b()", "return c"}));
  EXPECT_EQ(dropped("fn f() -> u8 { let a = g(); a.h().await?; *n += 1; i() }", rust),
            (Texts{"a.h().await?;", "*n += 1;"}));
}

TEST(Defects, DescribesAChangeWithItsSurroundings) {
  const std::vector<Defect> defects = find_defects("\n\nif a == b:\n  pass\n", python);
  ASSERT_EQ(defects.size(), 1U);
  EXPECT_EQ(defects[0].line, 3U);
  EXPECT_EQ(defects[0].description, "if a «== → !=» b:");
}

TEST(Defects, AnyTextIsChangedWithoutMovingALine) {
  const Texts pieces = {
      "\"", "'", "`", "\\", "\n", "(",  ")", "{",  "}",      "/",    "*",  "#", "R",      "r",
      ";",  " ", "a", "1",  "0x", "==", "!", "${", "import", "fn f", "if", ":", "[test]", "\xff"};
  Random random(1);
  for (std::size_t round = 0; round < 5000; ++round) {
    std::string source;
    for (std::size_t count = random.below(14); count > 0; --count) source += random.pick(pieces);
    const auto language = static_cast<SourceLanguage>(round % 5);
    EXPECT_NO_THROW(with_fatal_defect(source, language)) << source;
    for (const std::string& mutant : mutants(source, language)) {
      EXPECT_NE(mutant, source);
      EXPECT_EQ(std::ranges::count(mutant, '\n'), std::ranges::count(source, '\n')) << source;
    }
  }
}

}  // namespace
}  // namespace wireprobe
