#pragma once

#include <set>
#include <string>
#include <vector>

#include "probe/engine/engine.hpp"
#include "probe/flows/fuzz/trials/trial.hpp"

namespace wireprobe {

/// Runs cases on some of the servers. One that gets into trouble keeps its index, and has no samples from
/// then on.
class Lab {
 public:
  Lab(Engine& engine, std::vector<Server> servers, bool patient);

  /// One sample of each case on reused servers. That is fast, but may show what an earlier case left behind.
  std::vector<Trial> screen(std::vector<FuzzCase> cases, const ServerSet& servers);

  /// Runs the unchanged probes among these again, listening only briefly after each step. Where the answers
  /// are the same, their cases are screened like that from now on.
  void note_prompt_seeds(const std::vector<Trial>& screened);

  /// Two samples of each case on fresh servers. That rules out leftover state, and most noise.
  std::vector<Trial> sample_twice(std::vector<FuzzCase> cases, const ServerSet& servers);

  /// Samples on, by the policy of `run`, until chance is ruled out for each difference that is left.
  void settle(const std::vector<Trial*>& trials);

  const std::vector<Server>& servers() const { return servers_; }
  const std::vector<std::string>& names() const { return names_; }
  /// Those that are not in trouble.
  const ServerSet& sound_servers() const { return sound_; }
  const std::vector<Trouble>& trouble() const { return trouble_; }
  const std::vector<ServerFacts>& facts() const { return facts_; }  ///< [server]
  /// Steps for which real time had to pass.
  std::size_t waited_steps() const;
  /// False if every server is a program on stdio, which starts anew for each case and keeps no state.
  bool can_reuse() const;
  bool heard_anything() const { return heard_anything_; }

 private:
  enum class Sampling { reused, fresh, settled };

  /// The recording has a column for every server.
  Recording capture(const std::vector<Probe>& probes, ServerSet servers, Sampling sampling);
  Recording sample_afresh(const std::vector<Probe>& probes, const ServerSet& servers, std::size_t times);
  void settle_between(const ServerSet& servers, const std::vector<Trial*>& trials);
  void settle_against_control(std::size_t server, Trial& trial);

  Engine& engine_;
  std::vector<Server> servers_;
  std::vector<std::string> names_;
  ServerSet sound_;
  bool patient_;
  std::vector<Trouble> trouble_;
  std::vector<ServerFacts> facts_;
  std::set<std::string> prompt_seeds_;

  std::size_t salts_used_ = 0;
  bool heard_anything_ = false;
};

}  // namespace wireprobe
