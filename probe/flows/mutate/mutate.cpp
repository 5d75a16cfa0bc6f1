#include "probe/flows/mutate/mutate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <mutex>

#include "probe/flows/mutate/defects.hpp"
#include "probe/flows/mutate/watch.hpp"
#include "probe/flows/mutate/workspace.hpp"
#include "probe/flows/sources.hpp"
#include "probe/model/parallel.hpp"
#include "probe/store/files.hpp"

namespace wireprobe {
namespace {

struct Source {
  std::string file;
  SourceLanguage language = SourceLanguage::python;
  Bytes text;
};

struct Trial {
  const Source* source = nullptr;
  Defect defect;
  Fate fate = Fate::invalid;
  std::optional<Sighting> sighting;
};

void require_mutable(const Server& target) {
  if (target.address) {
    throw Error(
        fmt::format("{} has an `address`; mutate needs a server that it can start with `run`", target.name));
  }
  if (target.sources.empty()) {
    throw Error(fmt::format("{} has no `sources`; list the files to change, as in `sources: [src/*.py]`",
                            target.name));
  }
  if (target.folder != "/" && target.build.find(target.folder) != std::string::npos) {
    throw Error(
        fmt::format("the `build` of {} names {}, so it would not stay in the copy; use relative paths",
                    target.name, target.folder));
  }
}

std::vector<Source> read_sources(const Server& target) {
  std::vector<Source> sources;
  std::vector<std::string> unmatched;
  const std::vector<std::string> files = find_sources(target, &unmatched);
  if (!unmatched.empty()) {
    throw Error(fmt::format("{}: `sources: {}` matches no file inside {}, the folder that mutate copies",
                            target.name, unmatched.front(), target.folder));
  }
  for (const std::string& file : files) {
    if (const auto language = language_of(file))
      sources.push_back({file, *language, read_file(target.folder + "/" + file)});
  }
  if (sources.empty()) {
    throw Error(
        fmt::format("the `sources` of {} hold no Python, JavaScript, C, C++, Rust or Go file", target.name));
  }
  return sources;
}

/// One unmutated copy to compare with, and one for each worker to plant defects in.
class Laboratory {
 public:
  Laboratory(Engine& engine, const Server& target, const std::vector<Probe>& probes, std::size_t workers,
             bool patient)
      : engine_(engine), copies_(workers + 1) {
    // In turn, since nothing yet shows that builds keep to their own copies.
    for (auto& copy : copies_) {
      copy = std::make_unique<Workspace>(target, engine.scratch_root());
      if (const auto trouble = build(*copy)) {
        throw Error(fmt::format("{} does not build in an unmutated copy of its folder: {}", target.name,
                                trouble->message));
      }
    }
    watch_.emplace(engine, copies_.back()->server(), probes, patient);
    watch_->learn(copies_.front()->server(), workers);
  }

  /// Whether the probes notice a fatal defect in this file. The defect compiles, since a build that reads
  /// the copy does not show that its product is what runs.
  bool runs_copy_of(const Source& source) {
    Workspace& copy = *copies_.front();
    copy.write(source.file, with_fatal_defect(source.text, source.language));
    bool noticed = false;
    if (!build(copy)) {
      const Watch::Outcome outcome = watch_->observe(copy.server(), 0);
      noticed = !outcome.started || outcome.sighting;
    }
    copy.write(source.file, source.text);
    if (watch_->original_starts()) return noticed;
    build(copy);
    throw Error(
        fmt::format("a defect in one copy of {} broke another copy: its `build` must write inside the "
                    "folder that `run` starts in",
                    copy.server().name));
  }

  void run(Trial& trial, std::size_t place, std::size_t worker) {
    Workspace& copy = *copies_[worker];
    copy.write(trial.source->file, trial.defect.apply(trial.source->text));
    Watch::Outcome outcome =
        build(copy) ? Watch::Outcome{.started = false} : watch_->observe(copy.server(), place);
    copy.write(trial.source->file, trial.source->text);
    if (!outcome.started && !watch_->original_starts()) {
      throw Error(fmt::format("the unmutated copy of {} no longer starts", copy.server().name));
    }
    trial.fate = !outcome.started ? Fate::invalid : outcome.sighting ? Fate::noticed : Fate::survived;
    trial.sighting = std::move(outcome.sighting);
  }

  bool rests_on_noise(const Trial& trial) const {
    return trial.sighting && !watch_->is_real(*trial.sighting);
  }

 private:
  std::optional<Trouble> build(const Workspace& copy) {
    const Server& server = copy.server();
    return engine_.build(server.name, server.build, server.folder, server.env);
  }

  Engine& engine_;
  std::vector<std::unique_ptr<Workspace>> copies_;
  std::optional<Watch> watch_;
};

/// Returns a note for each file that the server does not seem to use.
std::vector<std::string> prove_copy_runs(Laboratory& laboratory, const Server& target,
                                         const std::vector<Source>& sources) {
  std::vector<std::string> notes;
  for (const Source& source : sources) {
    if (laboratory.runs_copy_of(source)) continue;
    notes.push_back(fmt::format("a fatal defect in {} did not show, so {} may not use that file", source.file,
                                target.name));
  }
  if (notes.size() == sources.size()) {
    throw Error(fmt::format(
        "`{}` does not run the copy of its sources: a fatal defect in {} did not show\n"
        "mutate copies {} and runs the command there, so it must use relative paths, and `build` must remake "
        "whatever it starts",
        target.run, sources.size() == 1 ? sources.front().file : "any of them", target.folder));
  }
  return notes;
}

std::vector<Trial> plan_trials(const std::vector<Source>& sources, const MutateOptions& options) {
  std::vector<Trial> trials;
  std::size_t number = 0;
  for (const Source& source : sources) {
    for (Defect& defect : find_defects(source.text, source.language)) {
      if (options.selects(number++)) trials.push_back({.source = &source, .defect = std::move(defect)});
    }
  }
  if (number == 0) throw Error("the sources hold no comparison, constant or statement to change");
  return trials;
}

}  // namespace

Mutation mutate(Engine& engine, const Server& target, const std::vector<Probe>& probes,
                const MutateOptions& options) {
  require_mutable(target);
  const std::vector<Source> sources = read_sources(target);
  std::vector<Trial> trials = plan_trials(sources, options);
  if (trials.empty()) return {};
  // Building keeps a core busy, but replaying often waits.
  const std::size_t chosen = usable_cores() * (target.build.empty() ? 2 : 1);
  const std::size_t workers = std::min(options.workers > 0 ? options.workers : chosen, trials.size());

  options.on_progress("building and sampling unmutated copies");
  Laboratory laboratory(engine, target, probes, workers, options.patient);
  options.on_progress("proving that the command runs the copy");
  Mutation mutation{.notes = prove_copy_runs(laboratory, target, sources)};

  std::mutex progress;
  std::size_t done = 0;
  std::size_t survivors = 0;
  for_each_parallel(trials.size(), workers, [&](std::size_t index, std::size_t worker) {
    laboratory.run(trials[index], index, worker);
    const std::lock_guard lock(progress);
    survivors += trials[index].fate == Fate::survived ? 1 : 0;
    options.on_progress(
        fmt::format("{} of {}, {} survived", ++done, count_of(trials.size(), "mutant"), survivors));
  });
  // The original has been sampled many times by now, which may have unmasked rare noise.
  for_each_parallel(trials.size(), workers, [&](std::size_t index, std::size_t worker) {
    if (laboratory.rests_on_noise(trials[index])) laboratory.run(trials[index], index, worker);
  });

  for (const Trial& trial : trials) {
    mutation.mutants.push_back({trial.source->file, trial.defect.line, trial.defect.description, trial.fate});
  }
  return mutation;
}

}  // namespace wireprobe
