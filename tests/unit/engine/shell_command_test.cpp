#include "probe/engine/shell_command.hpp"

#include <gtest/gtest.h>

namespace wireprobe {
namespace {

TEST(WithExec, TheLastPlainProgramTakesTheShellsPlace) {
  EXPECT_EQ(with_exec("./server $PORT"), "exec ./server $PORT");
  EXPECT_EQ(with_exec("cd a && X=1 Y='b; c' ./b \"$DIR\" 2>&1\n"),
            "cd a && X=1 Y='b; c' exec ./b \"$DIR\" 2>&1\n");
  EXPECT_EQ(with_exec("rm -f x; python3 -c 'a(); b()'"), "rm -f x; exec python3 -c 'a(); b()'");
}

TEST(WithExec, AnythingElseStaysAsItIs) {
  for (const char* command :
       {"a | b", "a & b", "a || b", "(a)", "a $(b)", "trap c EXIT; a", "cat; exit 3", "exec a",
        "for n in 1; do a; done", "a # b; c", "cat <<E\nb\nE", "X=1", "f() { a; }; f", ""}) {
    EXPECT_EQ(with_exec(command), command);
  }
}

}  // namespace
}  // namespace wireprobe
