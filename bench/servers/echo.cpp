// Usage: echo PORT [LETTER]. Sends back what it receives, with LETTER in place of each 'A'.
#include <netinet/in.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>

int main(int argc, char** argv) {
  if (argc < 2) return 2;
  const char letter = argc > 2 ? argv[2][0] : 'A';
  const sockaddr_in address{AF_INET, htons(std::atoi(argv[1])), {htonl(INADDR_LOOPBACK)}, {}};
  const int listener = socket(AF_INET, SOCK_STREAM, 0);
  const int yes = 1;
  setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  if (bind(listener, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
      listen(listener, SOMAXCONN) != 0) {
    std::perror("echo");
    return 1;
  }
  const int poller = epoll_create1(0);
  const auto watch = [&](int descriptor) {
    epoll_event event{EPOLLIN, {.fd = descriptor}};
    epoll_ctl(poller, EPOLL_CTL_ADD, descriptor, &event);
  };
  watch(listener);
  std::array<char, 65536> buffer{};
  for (epoll_event event{};;) {
    if (epoll_wait(poller, &event, 1, -1) != 1) continue;
    if (event.data.fd == listener) {
      watch(accept(listener, nullptr, nullptr));
      continue;
    }
    const ssize_t size = read(event.data.fd, buffer.data(), buffer.size());
    std::replace(buffer.begin(), buffer.begin() + std::max<ssize_t>(size, 0), 'A', letter);
    if (size <= 0 || send(event.data.fd, buffer.data(), size, MSG_NOSIGNAL) < 0) close(event.data.fd);
  }
}
