#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "probe/model/basics.hpp"

namespace wireprobe::wireshark {

/// A running `tshark`, which reads none of the user's preferences. It ends with this object, or with
/// wireprobe.
class Tshark {
 public:
  /// Throws Error, with advice, if there is no tshark on PATH.
  explicit Tshark(const std::vector<std::string>& arguments);
  ~Tshark();
  Tshark(const Tshark&) = delete;
  Tshark& operator=(const Tshark&) = delete;

  /// Gives it `input`, and returns what it prints up to and with `end`. Returns nothing if it ends first,
  /// stalls, or prints more than memory should hold: failure() then says which, and it is of no more use.
  std::optional<Bytes> ask(std::string_view input, std::string_view end);
  /// Ends its input, and returns all that it prints.
  Bytes finish();

  /// Such as "was killed by signal 11".
  const std::string& failure() const { return failure_; }
  /// What it has printed to stderr, less its warning about running as root.
  std::string complaints() const;

 private:
  struct Descriptor {
    int number = -1;
    void reset(int replacement = -1);
    ~Descriptor() { reset(); }
  };

  /// Writes and reads what it can. False once there is a failure.
  bool pump(std::string_view& input);
  void stop(std::string failure);

  pid_t pid_ = 0;
  Descriptor input_;
  Descriptor its_input_;  ///< Kept open, so that writing to a dead tshark raises no SIGPIPE.
  Descriptor output_;
  Descriptor errors_;
  Bytes printed_;
  std::string failure_;
};

}  // namespace wireprobe::wireshark
