#include <fcntl.h>
#include <gtest/gtest.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <openssl/err.h>  // For start_tls.
#include <openssl/ssl.h>  // For start_tls.
#include <poll.h>
#include <strings.h>
#include <sys/socket.h>
#include <sys/time.h>  // For write_file.
#include <sys/un.h>    // For connect_unix.
#include <sys/wait.h>
#include <unistd.h>
#include <zlib.h>  // For decompress.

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

// Undoes gzip and deflate, and leaves alone what is neither.
inline Text decompress(Text text) {
  z_stream stream{};
  stream.next_in = reinterpret_cast<Bytef*>(text.data());
  stream.avail_in = text.size();
  Text content;
  int result = inflateInit2(&stream, 47);
  for (Bytef buffer[4096]; result == Z_OK; content.append(buffer, stream.next_out)) {
    stream.next_out = buffer;
    stream.avail_out = sizeof buffer;
    result = inflate(&stream, Z_NO_FLUSH);
  }
  inflateEnd(&stream);
  return result == Z_STREAM_END ? content : text;
}

// THE TEXT OF found.hpp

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

    void start_tls(Text name, const Text& alpn, const Text& certificate, const Text& key, bool verify) {
      const std::unique_ptr<SSL_CTX, decltype(&SSL_CTX_free)> context(SSL_CTX_new(TLS_client_method()),
                                                                      SSL_CTX_free);
      SSL_CTX_set_default_verify_paths(context.get());
      const std::shared_ptr<SSL> tls(SSL_new(context.get()), SSL_free);
      SSL_set_fd(tls.get(), reader);
      SSL_set_mode(tls.get(), SSL_MODE_ENABLE_PARTIAL_WRITE);
      if (name.empty()) name = server.host_;
      if (find_all(name, R"(^[\d.]+$|:)").empty()) SSL_set_tlsext_host_name(tls.get(), name.c_str());
      SSL_set1_host(tls.get(), name.c_str());
      if (verify && server.pid_ == 0)
        SSL_set_verify(tls.get(), SSL_VERIFY_PEER, nullptr);  // Else it may be self-signed.
      Text protocols;
      for (const Text& each : find_all(alpn, "[^,]+")) protocols += static_cast<char>(each.size()) + each;
      SSL_set_alpn_protos(tls.get(), reinterpret_cast<const unsigned char*>(protocols.data()),
                          protocols.size());
      if (!certificate.empty()) {
        SSL_use_certificate_chain_file(tls.get(), certificate.c_str());
        SSL_use_PrivateKey_file(tls.get(), key.c_str(), SSL_FILETYPE_PEM);
      }
      // Makes a result of OpenSSL look like one of a system call.
      const auto outcome = [tls](int result) {
        const int error = SSL_get_error(tls.get(), result);
        const bool is_cut = ERR_GET_REASON(ERR_peek_error()) == SSL_R_UNEXPECTED_EOF_WHILE_READING;
        ERR_clear_error();
        if (error == SSL_ERROR_WANT_READ || error == SSL_ERROR_WANT_WRITE) errno = EAGAIN;
        if (error == SSL_ERROR_SSL) errno = is_cut ? EPROTO : ECONNRESET;
        return result > 0 ? result : error == SSL_ERROR_ZERO_RETURN ? 0 : -1;
      };
      paused = true;
      server.wait_until([&] { return outcome(SSL_connect(tls.get())) >= 0 || errno != EAGAIN; },
                        server.timeout);
      paused = false;
      if (SSL_is_init_finished(tls.get()) != 1) throw std::runtime_error("the TLS handshake failed");
      read_some = [=](char* data, int size) { return outcome(SSL_read(tls.get(), data, size)); };
      write_some = [=](const char* data, int size) { return outcome(SSL_write(tls.get(), data, size)); };
      take_leave = [=] { outcome(SSL_shutdown(tls.get())); };
    }

    template <typename... Parts>
    void send(const Parts&... texts) {
      server.begin_step();
      write_all((Text() + ... + texts));
    }

    // With no cuts, each byte goes alone. The pause lets the server read one piece at a time.
    template <typename... Cuts>
    void send_cut(const Text& data, double pause, Cuts... cuts) {
      server.begin_step();
      size_t start = 0;
      for (size_t at = 1; at < data.size(); ++at) {
        if (!((sizeof...(cuts) == 0) || ... || (at == static_cast<size_t>(cuts)))) continue;
        write_all(data.substr(start, at - start));
        server.wait_for_time(pause);
        start = at;
      }
      write_all(data.substr(start));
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

    void half_close() {
      take_leave();
      if (writer == reader) shutdown(writer, SHUT_WR);
      if (writer != reader) close(std::exchange(writer, -1));
    }

    void hang_up() {
      if (end != "closed") take_leave();
      if (writer != reader) close(writer);
      close(reader);
      reader = writer = -1;
      end = "closed";
    }

    void abort() {
      const linger at_once{1, 0};
      setsockopt(writer, SOL_SOCKET, SO_LINGER, &at_once, sizeof at_once);
      end = "closed";
      hang_up();
    }

    void stop_reading() { paused = true; }

    void resume_reading() { paused = false; }

    // The command reads all that this connection has received.
    Text output_of(const Text& command, const Text& folder) {
      const Text file = server.scratch_ + "/.command";
      std::ofstream(file) << history;
      const Text plumbing = R"(exec <"$DIR/.command" >"$DIR/.command.out"; )";
      if (server.run(plumbing + command, folder) != 0) throw std::runtime_error(command + " failed");
      return read_file(file + ".out");
    }

    // Gives up quietly, and leaves it to the assertion to say what is wrong.
    void wait_for(size_t count, const std::function<Found()>& find) {
      server.late_ |=
          !server.wait_until([&] { return find().pieces.size() >= count || end != "open"; }, server.timeout);
    }

    void wait_for_end() {
      server.wait_until([&] { return end != "open"; }, server.timeout);
    }

    Found reply() const {
      Text all;
      for (const Text& piece : received) all += piece;
      return {{all}};
    }

    Found datagrams() const { return {received}; }

    Found ending() const { return {{end}}; }

    // The seconds from the start of the step to the last thing that the server did in it.
    Found delay() const {
      return {Texts(heard > server.began ? 1 : 0, std::to_string(heard - server.began))};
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

  void use_port(const Text& port) { values["PORT"] = port; }

  // Where the server runs already, unless there is a command to start one.
  void use_address(const Text& address) {
    if (!setting("SERVER_COMMAND", "").empty()) return;
    path_ = setting("SERVER_ADDRESS", address);
    const size_t colon = path_.rfind(':');
    host_ = path_[0] == '[' ? path_.substr(1, colon - 2) : path_.substr(0, colon);
    values["PORT"] = path_.substr(colon + 1);
  }

  void need_secret(const Text& name, const Text& fallback) {
    if ((values[name] = setting(name, fallback)).empty())
      throw std::runtime_error("set the environment variable " + name);
  }

  static Text text_in_file(const Text& file, const Text& pattern) {
    const Texts found = find_all(read_file(file), pattern);
    return found.empty() ? "" : found[0];
  }

  static Text to_base64(const Text& text) {
    const Text padded = text + '\0';
    Text digits;
    for (size_t bit = 0; bit < text.size() * 8; bit += 6) {
      const int pair = (padded[bit / 8] & 255) << 8 | (padded[bit / 8 + 1] & 255);
      digits +=
          "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"[pair >> (10 - bit % 8) & 63];
    }
    return digits.append(-digits.size() % 4, '=');
  }

  void code_for_url(const Text& name) {
    std::ostringstream code;
    for (const unsigned char byte : values[name]) {
      if (!find_all(Text(1, byte), R"([\w.~-])").empty())
        code << byte;
      else
        code << '%' << std::hex << std::uppercase << byte / 16 << byte % 16;
    }
    values[name + ":url"] = code.str();
  }

  void code_for_json(const Text& name) {
    std::ostringstream code;
    for (const unsigned char byte : values[name]) {
      if (byte >= ' ')
        code << (byte == '"' || byte == '\\' ? "\\" : "") << byte;
      else
        code << "\\u00" << std::hex << byte / 16 << byte % 16;
    }
    values[name + ":json"] = code.str();
  }

  static Text beside_test(const Text& path) { return fs::absolute(fs::path(__FILE__).parent_path() / path); }

  void set_variable(const Text& name, const Text& value) { environment_[name] = value; }

  void write_file(const Text& name, const Text& content) {
    const fs::path path = fs::path(scratch_) / name;
    fs::create_directories(path.parent_path());
    std::ofstream(path) << content;
    for (const auto& entry : fs::recursive_directory_iterator(scratch_)) {
      const timeval times[] = {{1577836800, 0}, {1577836800, 0}};
      fs::permissions(entry, fs::perms(entry.is_directory() ? 0755 : 0644));
      utimes(entry.path().c_str(), times);
    }
  }

  void stop_with(const Text& command) { stop_command_ = command; }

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

  void wait_for_socket() {
    const auto listens = [](const Text& rows) {
      return Found{{rows}}.lines().having(" 00010000 ").merged().pieces[0];
    };
    wait_for_start(
        [&] { return listens(read_file("/proc/net/unix")).find(" " + path_ + "\n") != Text::npos; });
  }

  void wait_for_output(const Text& pattern) {
    wait_for_start([&] { return !find_all(read_file(scratch_ + ".log"), pattern).empty(); });
  }

  Connection& connect_tcp() { return dial(SOCK_STREAM); }

  Connection& connect_udp() { return dial(SOCK_DGRAM); }

  Connection& connect_unix() {
    sockaddr_un address{AF_UNIX, {}};
    path_.copy(address.sun_path, sizeof address.sun_path - 1);
    const int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    return adopt(fd, fd, connect(fd, reinterpret_cast<sockaddr*>(&address), sizeof address) == 0);
  }

  Connection& connect_stdio() { return adopt(output_[0], input_[1], true); }

  template <typename... Parts>
  static Text concat(const Parts&... texts) {
    return (Text() + ... + texts);
  }

  static Text repeat(const Text& text, size_t times) {
    Text whole;
    while (times-- > 0) whole += text;
    return whole;
  }

  Text fill(Text text) const {
    for (size_t at = text.find("${"); at != Text::npos; at = text.find("${", at)) {
      const size_t end = text.find('}', at);
      const auto found = end == Text::npos ? values.end() : values.find(text.substr(at + 2, end - at - 2));
      if (found != values.end()) text.replace(at, end + 1 - at, found->second);
      at += found != values.end() ? found->second.size() : 1;
    }
    return text;
  }

  void save(const Text& name, const Found& found) {
    if (found.are()) throw std::runtime_error("the reply has nothing to save as " + name);
    values[name] = found.pieces[0];
  }

  Text authority() {
    return (host_.find(':') == Text::npos ? host_ : "[" + host_ + "]") + ":" + values["PORT"];
  }

  static Text decimal_length(long extra, const Text& separator, const Text& content) {
    return std::to_string(content.size() + extra) + separator + content;
  }

  static Text coded_length(const Text& spelling, long extra, const Text& separator, const Text& content) {
    size_t size = content.size() + extra;
    std::ostringstream code;
    int width = std::atoi(&spelling[1]);
    if (spelling == "hex") code << std::hex << size;
    for (; spelling == "varint" && size > 127; size >>= 7) code.put(static_cast<char>(size | 128));
    if (spelling == "varint") code.put(static_cast<char>(size));
    if (spelling == "websocket") {
      width = size < 126 ? 0 : size < 65536 ? 16 : 64;
      code.put(static_cast<char>(128 | (width == 0 ? size : width == 16 ? 126 : 127)));
    }
    for (int shift = 0; shift < width; shift += 8) {
      code.put(static_cast<char>(size >> (spelling.find("le") != Text::npos ? shift : width - 8 - shift)));
    }
    return code.str() + separator + content;
  }

  void keep_cookies(const Found& headers, const Text& request_path) {
    for (const Text& header : headers.pieces) {
      const Text pair = trim(header.substr(0, header.find(';')));
      const Found attributes = Found{{header.substr(pair.size())}}.parts(";");
      const Found scopes =
          Found{{fs::path(request_path).parent_path()}}.plus(attributes.named("path").having("^/"));
      const Texts cookie{pair.substr(0, pair.find('=')), scopes.pieces.back(), pair};
      auto at = std::find_if(jar_.begin(), jar_.end(),
                             [&](auto& old) { return old[0] == cookie[0] && old[1] == cookie[1]; });
      if (at == jar_.end()) at = jar_.emplace(at);
      *at = cookie;
      const Found life = attributes.named("max-age").plus(attributes.named("expires").seconds_after(began));
      if (life.nth(0).between(-1e18, 0)) jar_.erase(at);
    }
  }

  Text cookie_header(const Text& request_path) {
    jar_.sort([](const Texts& one, const Texts& other) { return one[1].size() > other[1].size(); });
    Text header;
    for (const Texts& cookie : jar_) {
      const bool fits =
          (request_path + "/").rfind(cookie[1].back() == '/' ? cookie[1] : cookie[1] + "/", 0) == 0;
      if (fits) header += (header.empty() ? "Cookie: " : "; ") + cookie[2];
    }
    return header.empty() ? "" : header + "\r\n";
  }

  void begin_step() {
    began = now();
    late_ = false;
    for (Connection& each : connections_) each.received.clear();
  }

  void wait_for_time(double seconds) {
    wait_until([] { return false; }, seconds);
  }

  void wait_for_silence() {
    late_ |= !wait_until([&] { return !take_in(idle); }, timeout);
  }

  void wait_for_exit() {
    wait_until([&] { return !state().are("running"); }, timeout);
  }

  Found pace() const { return {{late_ ? "timed out" : "in time"}}; }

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

// THE TEST

}  // namespace
