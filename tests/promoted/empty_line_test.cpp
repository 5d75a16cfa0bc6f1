// The connection ends differently.
//
//   python cpp rust go  nothing, stays open
//   js                  nothing, closes
//
// This test passes on python, cpp, rust and go, and fails on js. wireprobe promoted it from
// disconnect-9bc9f306, in the probe empty-line.
//
// SERVER_COMMAND chooses the server: a shell command that gets $PORT and $DIR, and runs in SERVER_FOLDER.
// Compile as C++17 or later, and link with -lgtest -lgtest_main.

#include <fcntl.h>
#include <gtest/gtest.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/prctl.h>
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
#include <set>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

namespace {

using namespace std::literals;
namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;
using Duration = std::chrono::milliseconds;
using Strings = std::map<std::string, std::string>;

std::string setting(const char* name, const std::string& fallback) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : fallback;
}

const std::string kCommand = setting("SERVER_COMMAND", "/usr/bin/python3 -I -S python/mq.py $PORT 2");
const fs::path kFolder = setting("SERVER_FOLDER", fs::path(__FILE__).parent_path() / "../../servers");
constexpr Duration kStartup = 30s;
constexpr Duration kTimeout = 5s;  // For something that should happen.
constexpr Duration kIdle = 400ms;  // What counts as silence.

std::string read_file(const fs::path& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

bool contains(const std::string& text, const std::string& part) { return text.find(part) != text.npos; }

// The processes that a server consists of. Whatever is left of them is killed at the end.
class Processes {
 public:
  // A server that daemonises becomes a child of this process, where it can be found.
  Processes() { prctl(PR_SET_CHILD_SUBREAPER, 1); }

  ~Processes() {
    for (auto remaining = own(); !remaining.empty(); remaining = own()) {
      for (const pid_t pid : remaining) kill(pid, SIGKILL);
      for (const pid_t pid : remaining) waitpid(pid, nullptr, 0);
    }
  }

  pid_t spawn(const std::string& command, const Strings& environment, int input, int output, int errors) {
    const pid_t pid = fork();
    if (pid < 0) throw std::runtime_error("cannot fork");
    if (pid > 0) return pid;
    for (const auto& [name, value] : environment) setenv(name.c_str(), value.c_str(), 1);
    std::signal(SIGPIPE, SIG_DFL);
    dup2(input, STDIN_FILENO);
    dup2(output, STDOUT_FILENO);
    dup2(errors, STDERR_FILENO);
    if (!fs::is_directory(kFolder) || chdir(kFolder.c_str()) == 0) execlp("sh", "sh", "-c", command.c_str(), nullptr);
    _exit(127);
  }

  std::set<pid_t> own() const {
    std::set<pid_t> pids = children();
    for (const pid_t pid : strangers_) pids.erase(pid);
    return pids;
  }

 private:
  static std::set<pid_t> children() {
    std::set<pid_t> pids;
    std::ifstream list("/proc/thread-self/children");
    for (pid_t pid = 0; list >> pid;) pids.insert(pid);
    return pids;
  }

  const std::set<pid_t> strangers_ = children();
};

// An empty folder, and beside it a file for the server's output.
struct Scratch {
  Scratch() {
    if (mkdtemp(folder.data()) == nullptr) throw std::runtime_error("cannot make " + folder);
    fs::permissions(folder, fs::perms(0755));
  }

  ~Scratch() {
    std::error_code ignored;
    fs::remove_all(folder, ignored);
    fs::remove(log(), ignored);
  }

  std::string log() const { return folder + ".log"; }

  std::string folder = fs::temp_directory_path() / "server-XXXXXX";
};

// A freshly started server, for as long as this object lives.
class Server {
 public:
  // Keeps what the server has sent since the current step began, and how the connection ended.
  class Connection {
   public:
    explicit Connection(Server& server) : server_(server) {
      addrinfo* found = nullptr;
      if (getaddrinfo(server.host_.c_str(), server.port_.c_str(), nullptr, &found) != 0) {
        throw std::runtime_error("cannot resolve " + server.host_);
      }
      fd_ = socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
      const int on = 1;
      setsockopt(fd_, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
      if (::connect(fd_, found->ai_addr, found->ai_addrlen) != 0) ending = "refused";
      freeaddrinfo(found);
      fcntl(fd_, F_SETFL, O_NONBLOCK);
    }

    Connection(const Connection&) = delete;
    ~Connection() { release(); }

    const std::string& reply() const { return received; }

    std::string explain(const std::string& expectation) const {
      return "expected " + expectation + "; got " + testing::PrintToString(reply().substr(0, 1000)) + ", ending " + ending;
    }

    // Starts a step.
    void send(const std::string& data) {
      server_.forget_replies();
      write(data);
    }

    std::string received;
    std::string ending = "open";

   private:
    friend class Server;

    void write(std::string_view data) {
      for (const auto deadline = Clock::now() + kTimeout; !data.empty() && Clock::now() < deadline;) {
        const ssize_t size = ::write(fd_, data.data(), data.size());
        if (size > 0) {
          data.remove_prefix(size);
        } else if (size < 0 && errno == EAGAIN) {
          server_.poll(2ms);
        } else {
          was_reset_ |= errno == ECONNRESET;  // A read will not see it again.
          return;
        }
      }
    }

    void receive() {
      static char buffer[1 << 22];
      const ssize_t size = read(fd_, buffer, sizeof buffer);
      if (size > 0) received.append(buffer, size);
      if (size == 0) ending = was_reset_ ? "reset" : "fin";
      if (size < 0 && errno != EAGAIN) ending = "reset";
    }

    void release() {
      ::close(std::exchange(fd_, -1));
      ending = "closed";
    }

    Server& server_;
    int fd_ = -1;
    bool was_reset_ = false;
  };

  Server() {
    std::signal(SIGPIPE, SIG_IGN);
    values_ = {{"PORT", port_}, {"PORT2", free_port(port_)}, {"DIR", scratch_.folder}};
    environment_.insert(values_.begin(), values_.end());
    start();
  }

  Connection& connect() { return connections_.emplace_back(*this); }

  void forget_replies() {
    for (Connection& connection : connections_) connection.received.clear();
  }

  void wait_for_silence() {
    const auto flooded = [](const Connection& connection) { return connection.received.size() > 1 << 27; };
    for (const auto deadline = Clock::now() + kTimeout; poll(kIdle);) {
      if (Clock::now() > deadline || std::any_of(connections_.begin(), connections_.end(), flooded)) {
        return;
      }
    }
  }

  // As a shell would report it, or -1 while the command runs.
  int status() {
    if (int raw = 0; status_ < 0 && pid_ > 0 && waitpid(pid_, &raw, WNOHANG) == pid_) {
      status_ = WIFEXITED(raw) ? WEXITSTATUS(raw) : 128 + WTERMSIG(raw);
    }
    return status_;
  }

  bool running() {
    if (status() != 0) return status_ < 0;
    const auto daemons = processes_.own();
    return std::any_of(daemons.begin(), daemons.end(), [](pid_t pid) { return waitpid(pid, nullptr, WNOHANG) == 0; });
  }

 private:
  static std::string free_port(const std::string& other = "") {
    sockaddr_in address{AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {}};
    socklen_t size = sizeof address;
    const int fd = socket(AF_INET, SOCK_STREAM, 0);
    const bool bound = bind(fd, reinterpret_cast<sockaddr*>(&address), size) == 0;
    getsockname(fd, reinterpret_cast<sockaddr*>(&address), &size);
    ::close(fd);
    if (!bound) throw std::runtime_error("no port is free");
    const std::string port = std::to_string(ntohs(address.sin_port));
    return port != other ? port : free_port(other);
  }

  void start() {
    if (listening()) throw std::runtime_error("something else is listening already");
    const int log = open(scratch_.log().c_str(), O_WRONLY | O_CREAT | O_EXCL | O_APPEND | O_CLOEXEC, 0600);
    const int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
    pid_ = processes_.spawn(kCommand, environment_, nothing, log, log);
    for (const int fd : {nothing, log}) ::close(fd);
    wait_until([&] { return listening() || !running(); }, kStartup);
    if (!listening()) fail_to_start();
  }

  void fail_to_start() {
    throw std::runtime_error("the server did not start (status " + std::to_string(status()) + "): " + kCommand + "\n" +
                             read_file(scratch_.log()));
  }

  // Asks the kernel, since a trial connection is something that the server would notice.
  bool listening() {
    char port[16];
    std::snprintf(port, sizeof port, ":%04X ", std::stoi(port_));
    const std::string table = read_file("/proc/net/tcp") + read_file("/proc/net/tcp6");
    const std::string no_peer6 = port + std::string(32, '0') + ":0000";
    if (contains(table, "01000000" + no_peer6)) host_ = "::1";
    return contains(table, port + "00000000:0000"s) || contains(table, no_peer6);
  }

  // Takes in whatever arrives first, on any connection, and says whether anything did.
  bool poll(Duration time) {
    std::vector<pollfd> fds;
    for (const Connection& each : connections_) {
      fds.push_back({each.ending == "open" ? each.fd_ : -1, POLLIN, 0});
    }
    const int ready = ::poll(fds.data(), fds.size(), static_cast<int>(time.count()));
    auto fd = fds.begin();
    for (Connection& each : connections_) {
      if (fd++->revents != 0) each.receive();
    }
    return ready > 0;
  }

  void wait_until(const std::function<bool()>& done, Duration time) {
    for (const auto deadline = Clock::now() + time; !done() && Clock::now() < deadline;) poll(5ms);
  }

  Scratch scratch_;
  Processes processes_;
  std::string host_ = "127.0.0.1";
  std::string port_ = free_port();
  Strings values_;
  Strings environment_ = {{"LC_ALL", "C.UTF-8"}, {"LANG", "C.UTF-8"}, {"TZ", "UTC"}};
  pid_t pid_ = 0;
  int status_ = -1;
  std::list<Connection> connections_;
};

TEST(EmptyLine, DisconnectStaysOpen) {
  Server server;
  auto& client = server.connect();
  client.send("\r\n");
  server.wait_for_silence();
  EXPECT_EQ(client.ending, "open") << client.explain("the connection to stay open");
}

}  // namespace
