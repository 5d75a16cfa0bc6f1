#include "probe/protocol/conversation.hpp"

#include <algorithm>
#include <deque>
#include <map>
#include <unordered_map>

#include "probe/protocol/directions.hpp"

namespace wireprobe {
namespace {

/// One connection of one transcript, and how far it has been read.
struct Progress {
  std::shared_ptr<const Bytes> sent;
  std::shared_ptr<const Dissection> requests;
  std::optional<ReplyDissector> replies;
};

struct Connections {
  std::vector<Dialogue> dialogues;
  std::deque<Progress> progress;  ///< For each dialogue.
  std::unordered_map<std::string_view, std::size_t> by_conn;
};

/// What bytes with no probe around them are read with. The results of reading them keep it.
struct Loose {
  Probe probe;
  Transcript transcript;
};

std::shared_ptr<const Loose> loose(std::string_view protocol, Bytes sent, Bytes received,
                                   const Widths& widths) {
  auto made = std::make_shared<Loose>();
  made->probe.settings.protocol = protocol;
  made->probe.steps.emplace_back().parts.push_back({Part::Form::hex, std::move(sent)});
  made->transcript = {{{.conn = made->probe.steps[0].conn, .bytes = std::move(received)}}, widths};
  return made;
}

}  // namespace

struct ProbeDissector::State {
  const Probe& probe;
  DissectOptions options;
  std::map<const Transcript*, Connections> transcripts;
  /// The first transcript's, by connection. Most others sent the same.
  std::unordered_map<std::string_view, std::pair<const Dialogue*, Progress*>> firsts;

  Connections& connections_of(const Transcript& transcript) {
    const auto [place, is_new] = transcripts.try_emplace(&transcript);
    if (is_new) index(transcript, place->second);
    return place->second;
  }

  void index(const Transcript& transcript, Connections& own) {
    const bool datagrams =
        options.datagrams ||
        std::ranges::any_of(transcript.entries, [](const Entry& entry) { return !entry.datagrams.empty(); });
    std::vector<Bytes> sent;
    for (const Entry& entry : transcript.entries) {
      if (entry.step >= probe.steps.size()) continue;
      const auto [place, is_new] = own.by_conn.try_emplace(entry.conn, own.dialogues.size());
      if (is_new) {
        own.dialogues.push_back({entry.conn, probe.settings.protocol, {}, {}, &transcript.widths, datagrams});
        sent.emplace_back();
      }
      Bytes& all = sent[place->second];
      const std::size_t begin = all.size();
      all += sent_bytes(probe, entry);
      own.dialogues[place->second].turns.push_back({entry.step, {begin, all.size()}, &entry});
    }
    for (std::size_t at = 0; at < sent.size(); ++at) {
      Dialogue& dialogue = own.dialogues[at];
      Progress& progress = own.progress.emplace_back();
      const Progress& first = *firsts.try_emplace(dialogue.conn, &dialogue, &progress).first->second.second;
      if (first.sent && *first.sent == sent[at]) {
        progress.sent = first.sent;
      } else {
        progress.sent = std::make_shared<const Bytes>(std::move(sent[at]));
      }
      dialogue.sent = *progress.sent;
    }
  }

  std::pair<const Dialogue*, Progress*> find(const Transcript& transcript, std::string_view conn) {
    Connections& own = connections_of(transcript);
    const auto found = own.by_conn.find(conn);
    if (found == own.by_conn.end()) return {};
    return {&own.dialogues[found->second], &own.progress[found->second]};
  }

  /// Wireshark reads a request in the light of the replies before it, so only our own protocols share.
  bool sends_the_same(const Dialogue& one, const Dialogue& other) const {
    const auto sending = [](const Dialogue& dialogue) {
      std::vector<std::pair<std::size_t, Span>> steps;
      for (const Turn& turn : dialogue.turns) {
        if (turn.sent.size() > 0) steps.emplace_back(turn.step, turn.sent);
      }
      return steps;
    };
    const bool is_own = one.protocol.empty() || !protocol_named(one.protocol).name.empty();
    return is_own && one.sent.data() == other.sent.data() && one.datagrams == other.datagrams &&
           *one.widths == *other.widths && sending(one) == sending(other);
  }

  std::shared_ptr<const Dissection> requests(const Dialogue& dialogue, Progress& progress) {
    if (progress.requests) return progress.requests;
    const auto [first_dialogue, first] = firsts.at(dialogue.conn);
    progress.requests =
        first != &progress && sends_the_same(dialogue, *first_dialogue)
            ? requests(*first_dialogue, *first)
            : std::make_shared<const Dissection>(read_requests(probe, dialogue, options, progress.sent));
    return progress.requests;
  }

  /// The connection's dissector, about to read this turn.
  ReplyDissector& advance(const Dialogue& dialogue, Progress& progress, std::size_t turn) {
    if (!progress.replies || progress.replies->turn() > turn) {
      progress.replies.emplace(probe, dialogue, options, requests(dialogue, progress));
    }
    while (progress.replies->turn() < turn) progress.replies->next();
    return *progress.replies;
  }
};

ProbeDissector::ProbeDissector(const Probe& probe, DissectOptions options)
    : state_(std::make_unique<State>(State{probe, std::move(options)})) {}

ProbeDissector::~ProbeDissector() = default;

Reply ProbeDissector::replies(const Transcript& transcript, std::size_t step, std::string_view conn) {
  if (const auto [dialogue, progress] = state_->find(transcript, conn); dialogue != nullptr) {
    const auto turn = std::ranges::lower_bound(dialogue->turns, step, {}, &Turn::step);
    if (turn != dialogue->turns.end() && turn->step == step) {
      return state_->advance(*dialogue, *progress, turn - dialogue->turns.begin()).next();
    }
  }
  return empty_dissection({});
}

std::shared_ptr<const Dissection> ProbeDissector::requests(const Transcript& transcript,
                                                           std::string_view conn) {
  const auto [dialogue, progress] = state_->find(transcript, conn);
  return dialogue != nullptr ? state_->requests(*dialogue, *progress)
                             : std::make_shared<Dissection>(empty_dissection({}));
}

std::vector<const Message*> ProbeDissector::unanswered(const Transcript& transcript, std::string_view conn) {
  const std::string& protocol = state_->probe.settings.protocol;
  if (!protocol.empty() && !protocol_named(protocol).promises_replies) return {};
  const auto [dialogue, progress] = state_->find(transcript, conn);
  if (dialogue == nullptr) return {};
  const Entry& last = *dialogue->turns.back().entry;
  if (last.end != Ending::open || last.status) return {};
  if (std::ranges::none_of(state_->requests(*dialogue, *progress)->messages, &Message::owes_reply)) return {};
  return state_->advance(*dialogue, *progress, dialogue->turns.size()).unanswered();
}

const std::vector<Dialogue>& ProbeDissector::dialogues(const Transcript& transcript) {
  return state_->connections_of(transcript).dialogues;
}

std::vector<Conversation> dissect(const Probe& probe, const Transcript& transcript,
                                  const DissectOptions& options) {
  ProbeDissector dissector(probe, options);
  std::vector<Conversation> conversations;
  for (const Dialogue& dialogue : dissector.dialogues(transcript)) {
    Conversation& conversation = conversations.emplace_back();
    conversation.conn = dialogue.conn;
    conversation.turns = dialogue.turns;
    conversation.requests = dissector.requests(transcript, dialogue.conn);
    for (const Turn& turn : dialogue.turns) {
      conversation.replies.push_back(dissector.replies(transcript, turn.step, dialogue.conn));
    }
    conversation.unanswered = dissector.unanswered(transcript, dialogue.conn);
  }
  return conversations;
}

Dissection dissect_step(const Probe& probe, std::size_t step, const Widths& widths) {
  Transcript unanswered{.widths = widths};
  const std::string& conn = probe.steps[step].conn;
  for (std::size_t index = 0; index <= step; ++index) {
    if (probe.steps[index].conn == conn) unanswered.entries.push_back({.step = index, .conn = conn});
  }
  const auto read = [&](bool datagrams) {
    ProbeDissector dissector(probe, {.datagrams = datagrams});
    return read_last_turn(probe, dissector.dialogues(unanswered).front());
  };
  const auto is_opaque = [](const Message& message) { return message.root.form == Node::Form::opaque; };
  Dissection in_stream = read(false);
  if (probe.settings.protocol.empty() || !std::ranges::all_of(in_stream.messages, is_opaque))
    return in_stream;
  // No reply tells the transport here, and DNS, for one, is framed otherwise over UDP.
  Dissection in_datagram = read(true);
  return std::move(std::ranges::none_of(in_datagram.messages, is_opaque) ? in_datagram : in_stream);
}

Dissection dissect_request(Bytes sent, std::string_view protocol, const Widths& widths) {
  return dissect_step(loose(protocol, std::move(sent), {}, widths)->probe, 0, widths);
}

Reply dissect_reply(Bytes received, std::string_view protocol, Bytes sent, const Widths& widths) {
  const auto made = loose(protocol, std::move(sent), std::move(received), widths);
  Reply reply = ProbeDissector(made->probe).replies(made->transcript, 0, made->probe.steps[0].conn);
  reply.kept.push_back(made);
  return reply;
}

}  // namespace wireprobe
