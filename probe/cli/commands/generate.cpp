#include <map>

#include "probe/cli/command.hpp"
#include "probe/cli/completion.hpp"
#include "probe/cli/console.hpp"
#include "probe/cli/manual.hpp"
#include "probe/script/script.hpp"

namespace wireprobe {
namespace {

int generate(const Options& options) {
  const std::map<std::string, std::string (*)()> formats{{"schema", script_schema},
                                                         {"man", manual_page},
                                                         {"bash", bash_completion},
                                                         {"zsh", zsh_completion},
                                                         {"fish", fish_completion}};
  const auto format = formats.find(options.operands.front());
  if (format == formats.end()) {
    throw Error("FORMAT is schema, man, bash, zsh or fish, not " + options.operands.front());
  }
  print(format->second());
  return 0;
}

const RegisterCommand registered{{
    .position = 950,
    .name = "generate",
    .summary = "Print the JSON Schema for scripts, the manual page or shell completion",
    .examples = "wireprobe generate schema > wireprobe.schema.json\n"
                "source <(wireprobe generate bash)",
    .takes = "FORMAT!",
    .run = generate,
}};

}  // namespace
}  // namespace wireprobe
