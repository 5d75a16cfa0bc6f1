#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "diff/classify/dated.hpp"
#include "diff/classify/fields.hpp"
#include "diff/classify/reorder.hpp"
#include "diff/noise/times.hpp"
#include "probe/protocol/values.hpp"

namespace wireprobe::classify {
namespace {

std::vector<const Node*> visible_elements(const Node& list, const NamedNodes& named) {
  std::vector<const Node*> elements;
  elements.reserve(list.children.size());
  for (const Node& element : list.children) {
    if (!named.hides(element)) elements.push_back(&element);
  }
  return elements;
}

/// As in "Mon, 04 Jan 2027 17:53:06 GMT".
bool has_time_across_words(const Field& line) {
  const auto time = noise::find_time(line.node->raw());
  return time && time->of(line.node->raw()).find(' ') != Bytes::npos;
}

/// One stored sample cannot show that its server kept an order, unless that order is too neat to be luck.
bool is_surely_sorted(const std::vector<const Node*>& elements) {
  constexpr std::size_t fewest = 5;
  const auto by_text = [](const Node* element) { return element->raw(); };
  const auto by_number = [](const Node* element) { return std::pair{element->span.size(), element->raw()}; };
  return elements.size() >= fewest &&
         (std::ranges::is_sorted(elements, {}, by_text) || std::ranges::is_sorted(elements, {}, by_number));
}

/// A shuffled list reads otherwise in each run. So its label gives the elements that its server always has
/// and another server does not.
void label_by_members(Point& point, const Fields& lists, const noise::Sampling& sampling) {
  std::vector<std::multiset<std::string_view>> always;
  bool any_shuffles = false;
  for (const noise::ServerSamples& server : sampling) {
    std::vector<std::multiset<std::string_view>> samples;
    for (const Field& list : server.of(lists)) {
      auto& own = samples.emplace_back();
      for (const Node& element : list.node->children) own.insert(element.raw());
    }
    any_shuffles |= all_alike(samples, std::identity()) &&
                    !all_alike(server.of(lists), [](const Field& list) { return list.node->raw(); });
    always.push_back(common_to(std::span(samples)));
  }
  if (!any_shuffles) return;
  point.amid_noise = true;
  const auto shared = common_to(std::span(always));
  for (std::size_t server = 0; server < sampling.size(); ++server) {
    std::vector<std::string_view> extra;
    std::ranges::set_difference(always[server], shared, std::back_inserter(extra));
    const std::size_t first = sampling[server].range.begin;
    Bytes& label = point.behaviours[first].label = count_of(lists[first].node->children.size(), "element");
    if (!extra.empty()) label = brief(fmt::format("{}, with {}", label, fmt::join(extra, ", ")));
  }
}

}  // namespace

void FieldWalk::compare_lists(const Fields& lists) {
  const auto size_of = [&](const Field& list) {
    return std::ranges::count_if(list.node->children,
                                 [&](const Node& element) { return !named_.hides(element); });
  };
  const Node& first = *lists.front().node;
  const Partition sizes = partition_by(lists, size_of);
  if (first.form == Node::Form::words && std::ranges::all_of(lists, [&](const Field& line) {
        return size_of(line) == std::ssize(line.node->children);
      })) {
    const Point line =
        path_.point(first.kind, lists, partition_by(lists, [](const Field& one) { return one.node->raw(); }));
    const bool words_shift = judge_.varies(point_among(first.kind, samples_of(lists), sizes));
    if (words_shift || (judge_.varies(line) && has_time_across_words(lists.front())) ||
        may_differ_by_date(judge_.site(), lists))
      return compare_varying(lists, line);
  }
  if (group_count(sizes) == 1) return compare_elements(lists);
  Point point = path_.point(first.kind, lists, sizes);
  if (judge_.varies(point)) {
    for (std::size_t index = 0; index < lists.size(); ++index)
      point.behaviours[index].label = count_of(size_of(lists[index]), "element");
  } else if (const auto sampling = judge_.sampling_of(point); sampling.size() < lists.size()) {
    label_by_members(point, lists, sampling);
  }
  for (const Fields& alike : split(lists, judge_.rule(point))) {
    if (alike.size() > 1) compare_elements(alike);
  }
}

void FieldWalk::compare_elements(const Fields& lists) {
  Lists elements;
  for (const Field& list : lists) elements.push_back(visible_elements(*list.node, named_));
  for (std::size_t index = 0;; ++index) {
    Fields hidden = lists;
    for (Field& field : hidden)
      field.node = index < field.node->children.size() ? &field.node->children[index] : nullptr;
    if (judge_.site().probe.settings.ignore.empty() || std::ranges::none_of(hidden, is_present)) break;
    set_aside_hidden(hidden);
  }

  const Bytes unordering = named_.unordering(*lists.front().node);
  bool is_shuffled = false;
  const noise::Sampling sampling = judge_.sampling_of(samples_of(lists));
  for (const Reordering& found :
       reorderings(elements, sampling, named_, [](const Reordering&) { return true; })) {
    const Fields among = permuted(lists, found.lists);
    Point point = path_.point(Kind::value, among, found.orders);
    point.topic += point.topic.empty() ? "order" : " order";
    point.subject += point.subject.empty() ? "order" : " order";
    point.has_many_choices = true;
    point.unnamed = false;
    point.advice = [&] { return path_.advice("unordered"); };
    for (std::size_t at = 0; at < among.size(); ++at) {
      std::vector<const Node*>& own = elements[found.lists[at]];
      point.behaviours[at].is_constant = is_surely_sorted(own);
      own = permuted(own, found.indexes[at]);
    }
    if (unordering.empty()) {
      judge_.rule(point);
    } else {
      judge_.set_aside(point, unordering);
    }
    is_shuffled |= found.is_shuffled;
  }

  for (std::size_t place = 0;; ++place) {
    Fields here;
    const Node* parent = nullptr;
    for (std::size_t list = 0; list < lists.size(); ++list) {
      if (place >= elements[list].size()) continue;
      if (here.empty()) parent = lists[list].node;
      here.push_back({lists[list].sample, lists[list].message, elements[list][place]});
    }
    if (here.size() < 2) return;
    const auto index = static_cast<std::size_t>(here[0].node - parent->children.data());
    path_.push({parent, here[0].node, index, is_shuffled});
    compare(here);
    path_.pop();
  }
}

}  // namespace wireprobe::classify
