#pragma once

#include <span>
#include <vector>

#include "probe/engine/engine.hpp"
#include "probe/flows/fuzz/symptoms.hpp"

namespace wireprobe {

/// A case that has been run.
struct Trial {
  Recording evidence;  ///< The probes of with_controls(), on all the servers.
  std::vector<Symptom> symptoms;

  /// The first symptom that has all of this signature.
  const Symptom* showing(const Signature& signature) const;
};

/// Runs cases on the servers. One that gets into trouble keeps its index, and has no samples from then on.
class Lab {
 public:
  Lab(Engine& engine, std::vector<Server> servers, bool patient);

  /// One sample of each case on reused servers, which is fast, but may show what an earlier case left behind.
  std::vector<Trial> screen(std::span<const FuzzCase> cases);

  /// One sample of each case on fresh servers.
  std::vector<Trial> try_fresh(std::span<const FuzzCase> cases);

  /// On fresh servers, with enough samples that the symptoms are neither noise nor chance.
  std::vector<Trial> confirm(std::span<const FuzzCase> cases);

  /// Two samples of each probe on fresh servers, a second apart.
  Recording sample_twice(const std::vector<Probe>& probes);

  const std::vector<std::string>& names() const { return names_; }
  const std::vector<Trouble>& trouble() const { return trouble_; }
  const std::map<std::string, ServerFacts>& facts() const { return facts_; }
  /// False if every server is a program on stdio, which starts anew for each case and keeps no state.
  bool can_reuse() const;
  bool has_servers() const { return !servers_.empty(); }
  bool heard_anything() const { return heard_anything_; }

 private:
  Recording capture(const std::vector<Probe>& probes, bool reuse);
  /// Takes note of trouble, and returns the recording with a place for every server.
  Recording take(Recording recording, const std::vector<ServerFacts>& facts);
  void add_samples(std::span<const FuzzCase> cases, std::vector<Trial>& trials, std::size_t wanted);
  void drop_chance(Trial& trial);

  Engine& engine_;
  std::vector<Server> servers_;  ///< Those that are not in trouble.
  std::vector<std::string> names_;
  bool patient_;
  std::vector<Trouble> trouble_;
  std::map<std::string, ServerFacts> facts_;
  std::size_t salts_used_ = 0;
  bool heard_anything_ = false;
  std::size_t samples_needed_ = 2;  ///< More once some server has answered one case in two ways.
};

}  // namespace wireprobe
