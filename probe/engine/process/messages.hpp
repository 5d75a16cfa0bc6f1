#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "probe/engine/command.hpp"
#include "probe/engine/system.hpp"

namespace wireprobe {

/// How closely a keeper's commands are watched.
enum class Oversight : char {
  untouched = 'u',
  timer_filter = 'f',  ///< They report their timers. For machines on which we cannot trace.
  skipping_clock = 'c',
};

/// A command for a keeper to start.
struct Launch {
  std::string command;
  std::string folder;
  std::string stop;  ///< Run before anything is signalled, if it is not empty.
  Values env;
};

/// From a lane to its keeper. `start` comes with the command's three standard streams.
struct Order {
  enum class Type : char { start = 's', kill = 'k', terminate = 't' };
  Type type = Type::kill;
  Launch launch;
};

std::string encode(const Order& order);
Order decode_order(std::string_view bytes);

/// From a keeper to its lane, sent as it lies in memory.
struct Notice {
  enum class Type {
    hello,        ///< `value` is the keeper's process id.
    unfiltered,   ///< Before `hello`: the filter was refused, with errno `value`.
    spawner,      ///< Before `hello`: `value` is the id of that thread.
    not_started,  ///< With errno `value`.
    set_a_timer,
    exited,   ///< The command's own process.
    faulted,  ///< An orphan died of a signal such as SIGSEGV.
    emptied,  ///< The last process has gone.
    stopped,  ///< `value` is 1 if some process could not be ended.
  };
  Type type = Type::hello;
  int value = 0;
  Exit exit;
};

struct Packet {
  std::string bytes;
  std::vector<Fd> fds;
};

/// Both ends of a socket that keeps packets apart.
std::pair<Fd, Fd> make_channel();

/// Takes up to three descriptors. False if the other end has gone.
bool send_packet(int channel, std::string_view bytes, std::span<const int> fds = {});

/// Waits for a packet. Empty once the other end has gone.
std::optional<Packet> receive_packet(int channel);

}  // namespace wireprobe
