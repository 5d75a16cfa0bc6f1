#include "probe/engine/run_command.hpp"

#include "probe/engine/link/connection.hpp"

namespace wireprobe {

CommandResult run_command(Lane& lane, const Command& command) {
  Streams streams;
  if (command.inherit_streams) streams = {duplicate(0), duplicate(1), duplicate(2)};
  Connection pipes{command.inherit_streams ? nullptr : make_pipe_link(lane.reactor, streams)};
  Child child{lane.reactor,
              lane.command_keeper(),
              {.command = command.text, .folder = command.folder, .env = command.env},
              std::move(streams)};
  const Instant deadline = command.timeout ? Clock::now() + *command.timeout : never;
  pipes.send(command.input);
  while (!child.news().exited && !pipes.flooded() && Clock::now() < deadline) {
    if (!pipes.is_writing()) pipes.act(Action::shutdown);
    pipes.watch();
    child.watch();
    if (lane.clock() != nullptr) lane.clock()->watch();  // A server may be up beside the command.
    lane.reactor.run(deadline);
    if (lane.clock() != nullptr) lane.clock()->service();
    pipes.service(lane.buffer);
    child.service();
  }
  const std::optional<Exit> exit = child.news().exited;
  child.stop();
  do {
    pipes.watch();
    lane.reactor.run({});
  } while (pipes.service(lane.buffer).moved);
  return {pipes.flooded() ? std::nullopt : exit, std::move(pipes.received.bytes()), child.log()};
}

}  // namespace wireprobe
