#include "probe/protocol/pairing.hpp"

#include <algorithm>
#include <iterator>

namespace wireprobe {

std::span<const Message> Pairing::begin_step(std::size_t step) {
  const std::size_t known = begun_;
  for (; begun_ < requests_.size() && requests_[begun_].step <= step; ++begun_) {
    const Message& request = requests_[begun_];
    if (request.owes_reply) owed_.insert(&request);
    if (!request.id.empty()) open_ids_.emplace(request.id, &request);
    if (const Message* cancelled = with_id(request.withdraws)) withdrawn_.insert(cancelled);
  }
  return requests_.subspan(known, begun_ - known);
}

std::vector<const Message*> Pairing::unanswered() const {
  std::vector<const Message*> requests;
  std::ranges::set_difference(owed_, withdrawn_, std::back_inserter(requests));
  return requests;
}

const Message* Pairing::with_id(std::string_view id) const {
  const auto found = open_ids_.lower_bound({id, nullptr});
  return found != open_ids_.end() && found->first == id ? found->second : nullptr;
}

void Pairing::link(Message& reply) {
  if (reply.unprompted) return;
  reply.request = reply.id.empty() ? awaited() : with_id(reply.id);
  // Opaque bytes may hold any number of answers.
  if (reply.root.form == Node::Form::opaque) owed_.clear();
  const bool more_is_due = reply.outcome == Outcome::interim && reply.switches_to.empty();
  if (reply.request == nullptr || more_is_due) return;
  // If a reply with no id was taken for this request's answer, it was in truth another's.
  if (owed_.erase(reply.request) == 0 && reply.request->owes_reply) owed_.erase(awaited());
  if (!reply.id.empty()) open_ids_.erase({reply.id, reply.request});
}

}  // namespace wireprobe
