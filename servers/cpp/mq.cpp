// The message queue on Asio. Usage: mq PORT CACHE_SIZE
#include <iconv.h>

#include <algorithm>
#include <asio.hpp>
#include <deque>
#include <iostream>
#include <map>
#include <nlohmann/json.hpp>
#include <set>
#include <string>
#include <utility>
#include <vector>

namespace {

using asio::ip::tcp;
using Client = tcp::socket;
using Json = nlohmann::ordered_json;

void write(Client& client, const Json& message) {
  asio::error_code gone;  // The client's own reader notices.
  asio::write(client, asio::buffer(message.dump() + "\r\n"), gone);
}

class Topic {
 public:
  void subscribe(Client& client, const Json& request) {
    if (std::ranges::count(subscribers_, &client) == 0) subscribers_.push_back(&client);
    if (!request.value("cache", true)) return;
    const auto last_seen = request.value<std::int64_t>("last_seen", -1);
    const auto missed = [&](const Json& message) { return message["index"] > last_seen; };
    for (const Json& message : cache_) {
      if (missed(message)) write(client, message);
    }
    std::erase_if(cache_,
                  [&](const Json& message) { return missed(message) && message["delivery"] == "one"; });
  }

  void unsubscribe(Client& client) { std::erase(subscribers_, &client); }

  void send(Json message, std::size_t cache_size) {
    const std::size_t index = next_index_++;
    message["index"] = index;
    if (message["delivery"] == "one" && !subscribers_.empty()) {
      write(*subscribers_[index % subscribers_.size()], message);
      return;
    }
    for (Client* subscriber : subscribers_) write(*subscriber, message);
    if (message.value("cache", true)) cache_.push_back(std::move(message));
    if (cache_.size() > cache_size) cache_.pop_front();
  }

 private:
  std::vector<Client*> subscribers_;
  std::deque<Json> cache_;
  std::size_t next_index_ = 0;
};

struct Queue {
  std::size_t cache_size;
  std::map<std::string, Topic> topics;
};

std::string to_utf8(std::string bytes) {
  static iconv_t converter = iconv_open("UTF-8//IGNORE", "UTF-8");
  std::string text(bytes.size(), '\0');
  char* in = bytes.data();
  char* out = text.data();
  std::size_t in_left = bytes.size();
  std::size_t out_left = text.size();
  iconv(converter, &in, &in_left, &out, &out_left);
  text.resize(text.size() - out_left);
  return text;
}

bool has_right_type(const std::string& key, const Json& value) {
  if (key == "last_seen") return value.is_number_integer();
  if (key == "cache") return value.is_boolean();
  if (key == "delivery") return value == "all" || value == "one";
  return value.is_string();
}

bool is_valid(const Json& request) {
  using Keys = std::set<std::string>;
  static const std::map<std::string, std::pair<Keys, Keys>> commands = {
      {"subscribe", {Keys{"command", "topic"}, Keys{"last_seen", "cache"}}},
      {"unsubscribe", {Keys{"command", "topic"}, Keys{}}},
      {"send", {Keys{"command", "topic", "msg", "delivery"}, Keys{"cache"}}},
  };
  if (!request.contains("command") || !request["command"].is_string()) return false;
  const auto command = commands.find(request["command"]);
  if (command == commands.end()) return false;
  auto [missing, optional] = command->second;
  for (const auto& [key, value] : request.items()) {
    const bool known = missing.erase(key) > 0 || optional.contains(key);
    if (!known || !has_right_type(key, value)) return false;
  }
  return missing.empty();
}

Json failure(const char* reason) { return {{"success", false}, {"reason", reason}}; }

Json handle(Queue& queue, Client& client, const std::string& line) try {
  Json request = Json::parse(to_utf8(line), nullptr, /*allow_exceptions=*/false);
  if (request.is_discarded()) return failure("Could not parse json");
  if (!is_valid(request)) return failure("Malformed json message");
  Topic& topic = queue.topics[request["topic"]];
  if (request["command"] == "subscribe") {
    topic.subscribe(client, request);
  } else if (request["command"] == "unsubscribe") {
    topic.unsubscribe(client);
  } else {
    topic.send(std::move(request), queue.cache_size);
  }
  return {{"success", true}};
} catch (const std::exception&) {
  return failure("Internal exception");
}

asio::awaitable<void> serve(Queue& queue, Client client) {
  std::string buffer;
  asio::error_code ended;
  client.set_option(tcp::no_delay(true));
  while (!ended) {
    const std::size_t length = co_await asio::async_read_until(
        client, asio::dynamic_buffer(buffer), '\n', asio::redirect_error(asio::use_awaitable, ended));
    std::string line = ended ? buffer : buffer.substr(0, length - 1);
    buffer.erase(0, length);
    if (line.ends_with('\r')) line.pop_back();
    if (line == "quit") break;
    if (!line.empty()) write(client, handle(queue, client, line));
  }
  for (auto& [name, topic] : queue.topics) topic.unsubscribe(client);
}

asio::awaitable<void> accept_clients(Queue& queue, tcp::acceptor& acceptor) {
  for (;;) {
    Client client = co_await acceptor.async_accept(asio::use_awaitable);
    asio::co_spawn(acceptor.get_executor(), serve(queue, std::move(client)), asio::detached);
  }
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 3) throw std::invalid_argument("usage: mq PORT CACHE_SIZE");
  asio::io_context context;
  tcp::acceptor acceptor(context, tcp::endpoint(asio::ip::address_v4::loopback(), std::stoi(argv[1])));
  Queue queue{std::stoul(argv[2]), {}};
  asio::co_spawn(context, accept_clients(queue, acceptor), asio::detached);
  context.run();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
