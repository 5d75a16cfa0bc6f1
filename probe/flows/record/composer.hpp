#pragma once

#include <map>
#include <set>
#include <vector>

#include "probe/flows/record/stencil.hpp"

namespace wireprobe::recorder {

/// The sessions that one probe plays.
struct Plan {
  std::set<std::size_t> prelude;  ///< Earlier ones that it needs, such as a login. They are not compared.
  Span own;

  std::vector<std::size_t> sessions() const;
  auto operator<=>(const Plan&) const = default;
};

struct Composed {
  Probe probe;                               ///< It has no name yet.
  std::vector<std::size_t> sources;          ///< For each step, the step of the history.
  std::map<std::size_t, std::string> conns;  ///< The name of each conversation.
};

/// Makes probes of the history's sessions.
class Composer {
 public:
  /// All three must outlive it, unchanged.
  Composer(const History& history, const std::vector<Secret>& secrets, const std::vector<Issued>& issued);

  /// The secrets whose names are in `spelt_out` are written as those bytes.
  Composed compose(const Plan& plan, const Values& spelt_out) const;

  const History& history() const { return history_; }
  const std::vector<Secret>& secrets() const { return secrets_; }
  const std::vector<Issued>& issued() const { return issued_; }
  const Stencil& stencil(std::size_t conversation) const { return stencils_[conversation]; }

 private:
  const History& history_;
  const std::vector<Secret>& secrets_;
  const std::vector<Issued>& issued_;
  std::vector<Stencil> stencils_;
};

}  // namespace wireprobe::recorder
