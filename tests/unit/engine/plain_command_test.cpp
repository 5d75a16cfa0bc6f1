#include "probe/engine/process/plain_command.hpp"

#include <gtest/gtest.h>

namespace wireprobe {
namespace {

const Values values{{"PORT", "80"}, {"DIR", "/tmp/a"}, {"TWO", "a b"}, {"NONE", ""}};

TEST(PlainWords, AreThoseOfTheShell) {
  const std::vector<std::string> expected{"./x", "-p=80", "/tmp/a/b", "", "a  $PORT\"", "'80 *'", "80x"};
  EXPECT_EQ(plain_words(R"(exec  ./x -p=$PORT ${DIR}/b '' 'a  $PORT"' "'$PORT *'" ${PORT}x )", values),
            expected);
}

TEST(PlainWords, LeaveAllElseToTheShell) {
  for (const char* command : {"x",
                              "exec ",
                              "exec x *",
                              "exec x >y",
                              "exec x; y",
                              "exec x\ny",
                              "exec x ~",
                              "exec x # y",
                              "exec x $HOME",
                              "exec x $TWO",
                              "exec x $NONE",
                              "exec x $PORTx",
                              "exec x ${PORT:-1}",
                              "exec x $(y)",
                              "exec x \"`y`\"",
                              "exec x \"\\$\"",
                              "exec x \\ ",
                              "exec x 'y",
                              "exec x $",
                              "exec x {a,b}"}) {
    EXPECT_EQ(plain_words(command, values), std::nullopt) << command;
  }
}

}  // namespace
}  // namespace wireprobe
