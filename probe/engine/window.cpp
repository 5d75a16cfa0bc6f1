#include "probe/engine/window.hpp"

namespace wireprobe {

Window::State Window::observe(const Sight& sight) {
  if (is_over()) return state_;
  // One read after the deadline may be the end of a slow reply. A second shows that more keeps coming.
  if (sight.flooded || (sight.moved && last_moved_ > deadline_)) return state_ = State::endless;
  if (sight.moved) {
    heard_ = true;
    last_moved_ = sight.now;
  }
  return state_ = !sight.moved && is_silent(sight.now) ? in_silence(sight) : State::listening;
}

Window::State Window::in_silence(const Sight& sight) const {
  const bool late = sight.now >= deadline_;
  if (!sight.met) return late ? State::unmet : State::awaiting;
  if (!sight.working) return State::quiet;
  if (!late) return State::finishing;
  return heard_ ? State::quiet : State::unfinished;
}

}  // namespace wireprobe
