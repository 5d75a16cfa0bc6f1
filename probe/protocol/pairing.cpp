#include "probe/protocol/pairing.hpp"

namespace wireprobe {

std::span<const Message> Pairing::begin_step(std::size_t step) {
  const std::size_t known = begun_;
  for (; begun_ < requests_.size() && requests_[begun_].step <= step; ++begun_) {
    const Message& request = requests_[begun_];
    if (request.owes_reply) owed_.insert(&request);
    if (!request.id.empty()) open_ids_.emplace(request.id, &request);
  }
  return requests_.subspan(known, begun_ - known);
}

void Pairing::link(Message& reply) {
  if (reply.unprompted) return;
  if (reply.id.empty()) {
    reply.request = awaited();
  } else if (const auto found = open_ids_.lower_bound({reply.id, nullptr});
             found != open_ids_.end() && found->first == reply.id) {
    reply.request = found->second;
  }
  // Opaque bytes may hold any number of answers.
  if (reply.root.form == Node::Form::opaque) owed_.clear();
  const bool more_is_due = reply.outcome == Outcome::interim && reply.switches_to.empty();
  if (reply.request == nullptr || more_is_due) return;
  // If a reply with no id was taken for this request's answer, it was in truth another's.
  if (owed_.erase(reply.request) == 0 && reply.request->owes_reply) owed_.erase(awaited());
  if (!reply.id.empty()) open_ids_.erase({reply.id, reply.request});
}

}  // namespace wireprobe
