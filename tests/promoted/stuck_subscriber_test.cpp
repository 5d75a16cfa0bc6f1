// A step ran into its timeout.
//
// One subscriber stops reading, and is sent more than the kernel will buffer. Are others still served?
//
//   python js rust go   {"success":true}\r\n  (from js)
//   cpp                 nothing, times out
//
// This test passes on go, python, js and rust, and fails on cpp. wireprobe promoted it from hang-e4cb67ff,
// in the probe stuck-subscriber.
//
// Compile as C++17 or later, and link with -lgtest -lgtest_main.
// SERVER_COMMAND chooses the server: a shell command that gets $PORT and $DIR, and runs in SERVER_FOLDER.
// Build the default server first: go build -o go/out/mq go/mq.go

#include <fcntl.h>
#include <gtest/gtest.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <strings.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <functional>
#include <list>
#include <map>
#include <regex>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

namespace {

using namespace std::literals;
namespace fs = std::filesystem;
using Text = std::string;
using Texts = std::vector<Text>;

// This part reads replies, starts the server and talks to it. The test itself is at the end.

// Each match of a regular expression, or its first group.
inline Texts find_all(const Text& text, const Text& pattern) {
  auto flags = std::regex::ECMAScript;
#ifdef __GLIBCXX__
  if (text.size() > 4096) flags |= std::regex_constants::__polynomial;  // Or the stack would overflow.
#endif
  const std::regex regex(pattern, flags);
  return {std::sregex_token_iterator(text.begin(), text.end(), regex, regex.mark_count() > 0 ? 1 : 0), {}};
}

// Where the line at `at` ends; 0 until it is whole.
inline size_t line_end(const Text& text, size_t at) { return text.find('\n', at) + 1; }

// Pieces of a reply. Each method looks into every piece; what is not there leaves no piece.
struct Found {
  Texts pieces;

  template <typename... Expected>
  bool are(const Expected&... expected) const {
    return pieces == Texts{Text(expected)...};
  }

  bool all_match(const Text& pattern) const { return !are() && having(pattern).pieces == pieces; }

  Found flat_map(const std::function<Texts(const Text&)>& look) const {
    Found found;
    for (const Text& text : pieces) {
      for (Text& piece : look(text)) found.pieces.push_back(std::move(piece));
    }
    return found;
  }

  // The whole messages in each piece. `end_of` is given where one starts.
  Found cut(const std::function<size_t(const Text&, size_t)>& end_of) const {
    return flat_map([&](const Text& text) {
      Texts messages;
      for (size_t at = 0, end = 0; at < text.size() && (end = end_of(text, at)) > at && end <= text.size();
           at = end) {
        messages.push_back(text.substr(at, end - at));
      }
      return messages;
    });
  }

  Found having(const Text& pattern) const {
    return flat_map([&](const Text& text) { return Texts(find_all(text, pattern).empty() ? 0 : 1, text); });
  }

  Found lines() const { return cut(line_end); }

  // A negative offset counts from the end.
  Found bytes_at(long offset, long size) const {
    return flat_map([&](const Text& text) {
      const size_t start = offset < 0 ? text.size() + offset : offset;
      return start <= text.size() && start + size <= text.size() ? Texts{text.substr(start, size)} : Texts{};
    });
  }
};

inline Text setting(const Text& name, const Text& fallback) {
  const char* value = std::getenv(name.c_str());
  return value != nullptr && *value != '\0' ? value : fallback;
}

inline Text read_file(const Text& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

inline double now() {
  return std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
}

// A freshly started server, for as long as this object lives.
class Server {
 public:
  // Keeps what the server has sent since the step began, and how the connection ended.
  struct Connection {
    Connection(Server& owner, int from, int to, bool is_open)
        : server(owner), reader(from), writer(to), end(is_open ? "open" : "refused") {}

    Server& server;
    int reader, writer;
    Text end, history;
    Texts received;
    bool is_udp = false, paused = false, was_reset = false;
    double heard = 0;
    std::function<ssize_t(char*, size_t)> read_some = [this](char* data, size_t size) {
      return read(reader, data, size);
    };
    std::function<ssize_t(const char*, size_t)> write_some = [this](const char* data, size_t size) {
      return write(writer, data, size);
    };
    std::function<void()> take_leave = [] {};

    template <typename... Parts>
    void send(const Parts&... texts) {
      server.begin_step();
      write_all((Text() + ... + texts));
    }

    void write_all(std::string_view data) {
      const auto written = [&] {
        const ssize_t size = write_some(data.data(), data.size());
        was_reset |= size < 0 && errno == ECONNRESET;  // A read will not see it again.
        data.remove_prefix(std::max<ssize_t>(size, 0));
        return data.empty() || (size <= 0 && errno != EAGAIN);
      };
      server.late_ |= !server.wait_until(written, server.timeout);
    }

    void receive() {
      static char buffer[1 << 20];
      const ssize_t size = read_some(buffer, sizeof buffer);
      if (size < 0 && errno == EAGAIN) return;
      if (size < 0) end = is_udp ? "refused" : errno == EPROTO && !was_reset ? "truncated" : "reset";
      if (size == 0 && !is_udp) end = was_reset ? "reset" : "fin";
      if (size >= 0) history += received.emplace_back(buffer, size);
      heard = now();
    }

    void hang_up() {
      if (end != "closed") take_leave();
      if (writer != reader) close(writer);
      close(reader);
      reader = writer = -1;
      end = "closed";
    }

    void stop_reading() { paused = true; }

    // Gives up quietly, and leaves it to the assertion to say what is wrong.
    void wait_for(size_t count, const std::function<Found()>& find) {
      server.late_ |=
          !server.wait_until([&] { return find().pieces.size() >= count || end != "open"; }, server.timeout);
    }

    Found reply() const {
      Text all;
      for (const Text& piece : received) all += piece;
      return {{all}};
    }

    Text explain(const Text& expectation, const Found& found) const {
      const auto show = [](const auto& value) { return testing::PrintToString(value).substr(0, 1000); };
      return "expected " + expectation + "; found " + show(found.pieces) + " in " + show(reply().pieces[0]) +
             " (" + end + ")";
    }
  };

  double startup = 0, timeout = 0, idle = 0;  // Seconds.
  double began = now();
  std::map<Text, Text> values;

  Server() {
    std::signal(SIGPIPE, SIG_IGN);
    if (mkdtemp(scratch_.data()) == nullptr) throw std::runtime_error("cannot make " + scratch_);
    fs::permissions(scratch_, fs::perms(0755));
    values["DIR"] = scratch_;
    path_ = scratch_ + "/socket";
    const int holders[] = {socket(AF_INET, SOCK_STREAM, 0), socket(AF_INET, SOCK_STREAM, 0)};
    for (const int holder : holders) {
      sockaddr_in address{AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {}};
      socklen_t size = sizeof address;
      if (bind(holder, reinterpret_cast<sockaddr*>(&address), size) != 0)
        throw std::runtime_error("no port is free");
      getsockname(holder, reinterpret_cast<sockaddr*>(&address), &size);
      values[holder == holders[0] ? "PORT" : "PORT2"] = std::to_string(ntohs(address.sin_port));
    }
    for (const int holder : holders) close(holder);
  }

  ~Server() {
    for (Connection& each : connections_) each.hang_up();
    if (pid_ > 0) {
      run(stop_command_, folder_);
      for (const char* signal : {"-TERM", "-KILL"}) {
        run("kill "s + signal + " -" + std::to_string(pid_) + processes() + " 2>/dev/null", ".");
        wait_until([&] { return exit_status() >= 0; }, 1);
      }
    }
    std::error_code ignored;
    for (const Text& path : {scratch_, scratch_ + ".log"}) fs::remove_all(path, ignored);
  }

  static Text beside_test(const Text& path) { return fs::absolute(fs::path(__FILE__).parent_path() / path); }

  void work_in(const Text& folder) {
    const fs::path wanted = setting("SERVER_FOLDER", beside_test(folder));
    if (fs::is_directory(wanted)) folder_ = wanted;
  }

  void launch(const Text& fallback, bool piped = false) {
    const Text command = setting("SERVER_COMMAND", fallback);
    if (command.empty() && path_ == scratch_ + "/socket")
      throw std::runtime_error("set SERVER_COMMAND to start the server");
    if (command.empty()) return;
    if (piped && (pipe2(input_, O_CLOEXEC) != 0 || pipe2(output_, O_CLOEXEC) != 0))
      throw std::runtime_error("no pipe");
    pid_ = spawn("exec 2>>\"$DIR.log\" 9>&2"s + (piped ? "; " : " >&2 </dev/null; ") + command, folder_);
    for (int* end : {&input_[0], &output_[1]}) close(std::exchange(*end, -1));
  }

  // Either "running", or the exit status as a shell would give it.
  Found state() {
    const bool running = exit_status() < 0 || (exit_status() == 0 && !processes().empty());
    return {{running ? "running" : "status " + std::to_string(exit_status())}};
  }

  void wait_for_start(const std::function<bool()>& started) {
    if (pid_ == 0) return;
    wait_until([&] { return started() || !state().are("running"); }, startup);
    if (!started())
      throw std::runtime_error("the server did not start (" + state().pieces[0] + "):\n" +
                               read_file(scratch_ + ".log"));
  }

  // Asks the kernel, since the server would notice a trial connection.
  void wait_for_port(const Text& protocol) {
    char port[16];
    std::snprintf(port, sizeof port, ":%04X 00000000", std::stoi(values["PORT"]));
    const auto bound = [&](const Text& table, const Text& row) {
      return read_file("/proc/net/" + table).find(row) != Text::npos;
    };
    const Text port6 = port + Text(24, '0') + ":0000";
    wait_for_start([&] { return bound(protocol, port + ":0000"s) || bound(protocol + "6", port6); });
    if (pid_ > 0 && bound(protocol + "6", "01000000" + port6)) host_ = "::1";
  }

  Connection& connect_tcp() { return dial(SOCK_STREAM); }

  static Text repeat(const Text& text, size_t times) {
    Text whole;
    while (times-- > 0) whole += text;
    return whole;
  }

  void begin_step() {
    began = now();
    late_ = false;
    for (Connection& each : connections_) each.received.clear();
  }

  void wait_for_silence() {
    late_ |= !wait_until([&] { return !take_in(idle); }, timeout);
  }

 private:
  // A daemon leaves the process group, but keeps its environment or its files.
  Text processes() const {
    const Text search = R"(grep -lzxF "DIR=$0" /proc/[0-9]*/environ; find /proc/[0-9]*/fd -lname "$0.log")";
    FILE* output = popen(("sh -c '" + search + "' '" + scratch_ + "' 2>/dev/null").c_str(), "r");
    Text pids;
    for (int pid = 0; std::fscanf(output, " /proc/%d%*s", &pid) == 1;) pids += " " + std::to_string(pid);
    pclose(output);
    return pids;
  }

  pid_t spawn(const Text& command, const Text& folder) {
    const pid_t pid = fork();
    if (pid != 0) return pid;
    for (const auto& variables : {environment_, values}) {
      for (const auto& [name, value] : variables) setenv(name.c_str(), value.c_str(), 1);
    }
    std::signal(SIGPIPE, SIG_DFL);
    dup2(input_[0], STDIN_FILENO);
    dup2(output_[1], STDOUT_FILENO);
    if (setsid() > 0 && chdir(folder.c_str()) == 0) execlp("sh", "sh", "-c", command.c_str(), nullptr);
    _exit(127);
  }

  int run(const Text& command, const Text& folder) {
    int status = -1;
    waitpid(spawn(command, folder), &status, 0);
    return status;
  }

  int exit_status() {
    if (int raw = 0; status_ < 0 && pid_ > 0 && waitpid(pid_, &raw, WNOHANG) == pid_) {
      status_ = WIFEXITED(raw) ? WEXITSTATUS(raw) : 128 + WTERMSIG(raw);
    }
    return status_;
  }

  Connection& dial(int type) {
    addrinfo* found = nullptr;
    if (getaddrinfo(host_.c_str(), values["PORT"].c_str(), nullptr, &found) != 0)
      throw std::runtime_error("no host " + host_);
    const int on = 1, fd = socket(found->ai_family, type | SOCK_CLOEXEC, 0);
    setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    Connection& connection = adopt(fd, fd, connect(fd, found->ai_addr, found->ai_addrlen) == 0);
    connection.is_udp = type == SOCK_DGRAM;
    freeaddrinfo(found);
    return connection;
  }

  Connection& adopt(int reader, int writer, bool is_open) {
    for (const int fd : {reader, writer}) fcntl(fd, F_SETFL, O_NONBLOCK);
    return connections_.emplace_back(*this, reader, writer, is_open);
  }

  // Takes in whatever arrives first, on any connection, and says whether anything did.
  bool take_in(double seconds) {
    std::vector<pollfd> fds;
    for (const Connection& each : connections_)
      fds.push_back({each.end == "open" && !each.paused ? each.reader : -1, POLLIN, 0});
    const int ready = poll(fds.data(), fds.size(), static_cast<int>(seconds * 1000));
    auto fd = fds.begin();
    for (Connection& each : connections_) {
      if (fd++->revents != 0) each.receive();
    }
    return ready > 0;
  }

  bool wait_until(const std::function<bool()>& done, double seconds) {
    for (const double deadline = now() + seconds; !done(); take_in(0.002)) {
      if (now() > deadline) return false;
    }
    return true;
  }

  Text scratch_ = fs::temp_directory_path() / "server-XXXXXX";
  Text host_ = "127.0.0.1", path_, stop_command_;
  fs::path folder_ = ".";
  std::map<Text, Text> environment_{{"LC_ALL", "C.UTF-8"}, {"LANG", "C.UTF-8"}, {"TZ", "UTC"}};
  pid_t pid_ = 0;
  int status_ = -1, input_[2] = {-1, -1}, output_[2] = {-1, -1};
  bool late_ = false;
  std::list<Texts> jar_;  // Name, path and the pair to send.
  std::list<Connection> connections_;
};

void start(Server& server) {
  server.startup = 30;
  server.timeout = 2;
  server.idle = 0.2;
  server.work_in("../../servers");
  server.launch("go/out/mq $PORT 2");
  server.wait_for_port("tcp");
}

TEST(PromotedStuckSubscriberTest, StuckSubscriberHang) {
  Server server;
  start(server);
  auto& conn_stuck = server.connect_tcp();
  conn_stuck.send("{\"command\":\"subscribe\",\"topic\":\"t\"}\r\n");
  conn_stuck.wait_for(1, [&] { return conn_stuck.reply().lines(); });

  server.begin_step();
  conn_stuck.stop_reading();
  server.wait_for_silence();

  auto& conn_writer = server.connect_tcp();
  conn_writer.send(
    R"({"command":"send","topic":"t","delivery":"all","msg":")",
    server.repeat("x", 6000000),
    "\"}\r\n"
  );
  conn_writer.wait_for(1, [&] { return conn_writer.reply().bytes_at(0, 1); });
  server.wait_for_silence();

  auto& conn_bystander = server.connect_tcp();
  conn_bystander.send("{\"command\":\"subscribe\",\"topic\":\"other\"}\r\n");
  conn_bystander.wait_for(1, [&] { return conn_bystander.reply().having("success"); });
  Found found = conn_bystander.reply();
  ASSERT_TRUE(found.all_match("success")) << conn_bystander.explain(R"(a match for "success")", found);
}

}  // namespace
