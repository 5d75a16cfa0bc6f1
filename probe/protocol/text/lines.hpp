#pragma once

#include "probe/protocol/reader.hpp"

namespace wireprobe {

/// A line of words, a failure such as "ERR no key", or the lines of one status as in SMTP.
Message read_reply_line(const Reader& reader, std::size_t from);

/// Whether the next line belongs to a command whose last word gives its length, as in `set k 0 0 5`.
enum class DataBlock { never, if_counted };

/// A line of words, of which the first may be a command.
Message read_command_line(const Reader& reader, std::size_t from, DataBlock block);

/// Names a request after its first word, in capitals, if that can be a command.
void name_by_command(Message& request, Node& first_word);

}  // namespace wireprobe
