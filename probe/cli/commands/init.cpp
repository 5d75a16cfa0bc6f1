#include <fmt/format.h>

#include "probe/cli/command.hpp"
#include "probe/cli/console.hpp"
#include "probe/model/text.hpp"
#include "probe/script/script.hpp"
#include "probe/store/files.hpp"

namespace wireprobe {
namespace {

constexpr std::string_view introduction =
    R"(Each server is started in turn on $PORT, with the empty folder $DIR, and gets every probe.
`wireprobe check` validates this file, and `wireprobe run` names the differences.)";

constexpr std::string_view sample_servers = R"(servers:
  # Two stand-ins that differ in their HTTP version. Put your own commands here.
  old: python3 -m http.server $PORT --bind 127.0.0.1 --directory $DIR
  new:
    # build: make
    run: python3 -m http.server $PORT --bind 127.0.0.1 --directory $DIR --protocol HTTP/1.1
)";

constexpr std::string_view sample_probes = R"(
ignore:
  - preset: http  # Date, Server and the like

probes:
  - name: get
    note: An ordinary request. In double quotes, \r\n is a line end and \xff is one byte.
    steps:
      - send: "GET / HTTP/1.1\r\nHost: localhost\r\n\r\n"

  - name: nonsense
    note: What a server says to a line that it does not know, and whether it hangs up.
    steps:
      - line: HELLO THERE

  - name: two-clients
    note: One client stalls in mid-request while another is served.
    steps:
      - {conn: slow, send: GET / HT}
      - {conn: quick, send: "HEAD / HTTP/1.1\r\nHost: localhost\r\n\r\n"}
      - shutdown: slow
)";

int run(const Options& options) {
  const std::string& path = options.script;
  refuse_overwrite(path, options.force);
  Script script;
  for (const std::string& server : options.server) script.servers.push_back(parse_server_option(server));
  std::string text = write_script(script, path, introduction);
  text.erase(text.rfind("probes: []"));
  if (script.servers.empty()) text += sample_servers;
  text += sample_probes;
  parse_script(text, path);
  write_file(path, text);
  print(printable(fmt::format("Wrote {}. Put your servers and probes in it, then: wireprobe run{}\n", path,
                              path == Options{}.script ? "" : ' ' + path)));
  return 0;
}

const RegisterCommand command{{
    .position = 100,
    .name = "init",
    .summary = "Write a script to start from",
    .examples = "wireprobe init\nwireprobe init --server 'old=./old $PORT' --server 'new=./new $PORT'",
    .takes = "SCRIPT --server --force",
    .run = run,
}};

}  // namespace
}  // namespace wireprobe
