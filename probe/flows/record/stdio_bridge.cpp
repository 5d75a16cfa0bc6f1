#include "probe/flows/record/stdio_bridge.hpp"

#include <unistd.h>

#include <array>
#include <asio/io_context.hpp>
#include <asio/ip/tcp.hpp>
#include <asio/local/stream_protocol.hpp>
#include <csignal>
#include <filesystem>
#include <thread>

#include "probe/model/ascii.hpp"

namespace wireprobe::recorder {
namespace {

constexpr std::string_view serve_flag = "--stdio-serve";
constexpr std::string_view relay_flag = "--stdio-relay";

std::string own_program() { return shell_word(std::filesystem::read_symlink("/proc/self/exe").string()); }

void copy_to_the_end(int from, int to) {
  std::array<char, 65536> buffer{};
  for (ssize_t count = 0; (count = ::read(from, buffer.data(), buffer.size())) > 0;) {
    for (ssize_t done = 0, more = 0; done < count; done += more) {
      if (more = ::write(to, buffer.data() + done, count - done); more < 0) return;
    }
  }
}

[[noreturn]] void serve(const std::string& path, const std::string& command) {
  asio::io_context context;
  asio::local::stream_protocol::acceptor acceptor{context, asio::local::stream_protocol::endpoint{path}};
  std::signal(SIGCHLD, SIG_IGN);
  while (true) {
    auto client = acceptor.accept();
    if (::fork() != 0) continue;
    std::signal(SIGCHLD, SIG_DFL);
    std::signal(SIGPIPE, SIG_DFL);
    ::dup2(client.native_handle(), STDIN_FILENO);
    ::dup2(client.native_handle(), STDOUT_FILENO);
    ::closefrom(STDERR_FILENO + 1);
    ::execl("/bin/sh", "sh", "-c", command.c_str(), nullptr);
    ::_exit(127);
  }
}

[[noreturn]] void relay(std::uint16_t port) {
  asio::io_context context;
  asio::ip::tcp::socket proxy{context};
  proxy.connect({asio::ip::address_v4::loopback(), port});
  proxy.set_option(asio::ip::tcp::no_delay{true});
  const int socket = proxy.native_handle();
  std::thread{[socket] {
    copy_to_the_end(STDIN_FILENO, socket);
    ::shutdown(socket, SHUT_WR);
  }}.detach();
  copy_to_the_end(socket, STDOUT_FILENO);
  ::_exit(0);  // The other thread may be waiting for input still.
}

}  // namespace

std::string shell_word(std::string_view text) {
  std::string word = "'";
  for (const char letter : text) word.append(letter == '\'' ? R"('\'')" : std::string_view{&letter, 1});
  return word + '\'';
}

Server behind_a_socket(Server server) {
  server.run =
      "exec " + own_program() + ' ' + std::string{serve_flag} + R"( "$DIR/socket" )" + shell_word(server.run);
  server.transport = Transport::unix_socket;
  server.ready.reset();
  return server;
}

std::string relay_command(const std::string& port) {
  return "exec " + own_program() + ' ' + std::string{relay_flag} + ' ' + port;
}

void run_stdio_helper(std::span<const std::string> arguments) {
  if (arguments.size() == 3 && arguments[0] == serve_flag) serve(arguments[1], arguments[2]);
  if (arguments.size() == 2 && arguments[0] == relay_flag)
    relay(whole_number<std::uint16_t>(arguments[1]).value_or(0));
}

}  // namespace wireprobe::recorder
