#include "probe/script/script.hpp"

#include <algorithm>

#include "probe/script/limits.hpp"
#include "probe/script/nearest.hpp"
#include "probe/script/read.hpp"
#include "probe/store/files.hpp"

namespace wireprobe {
namespace {

/// Names the file as the user would: relative to where the script's own path starts.
std::string path_beside(const std::string& script_path, const std::string& path) {
  return path.starts_with('/') ? path : script_path.substr(0, script_path.rfind('/') + 1) + path;
}

std::vector<Server> parse_servers(std::string_view text, const std::string& path) {
  const yaml::Document document{text, path};
  const Field root{keys::servers.name, document.root()};
  for (const auto& [name, value] : root.named()) {
    if (name.text() == keys::servers.name || (name.text() == keys::probes.name && value.is_list())) {
      name.fail("a file of servers cannot hold the key " + yaml::cited(name.text()),
                "It holds only what would stand under servers, such as NAME: COMMAND");
    }
  }
  std::vector<Server> servers = read_server_mapping(root);
  if (servers.empty()) root.fail("the file names no server", "Write NAME: COMMAND on each line.");
  return servers;
}

std::vector<Server> read_servers_key(const Field& field, const std::string& script_path) {
  if (!field.is_scalar()) return read_server_mapping(field);
  const std::string path = path_beside(script_path, field.word());
  Bytes text;
  try {
    text = read_file(path, limits::script_bytes);
  } catch (const Error& error) {
    field.fail(error.what(),
               "Give the path of a file of servers, from the script's folder, or NAME: COMMAND lines.");
  }
  return parse_servers(text, path);
}

std::string read_reference(const Field& field, const std::vector<Server>& servers) {
  std::vector<std::string_view> names;
  names.reserve(servers.size());
  for (const Server& server : servers) names.push_back(server.name);
  if (!names.empty() && std::ranges::count(names, field.word()) == 0) {
    field.fail("there is no server " + yaml::cited(field.word()), suggest(field.word(), names));
  }
  return field.word();
}

}  // namespace

Script parse_script(std::string_view text, const std::string& path, bool with_servers) {
  const yaml::Document document{text, path};
  if (document.root().type == yaml::Node::Type::empty) {
    throw Error(path + ":1: the script is empty\n  wireprobe init --force writes one to start from.");
  }
  const Fields top{{"script", document.root()}, keys::in_script};
  Script script{.path = path, .folder = folder_of(path)};
  if (const auto servers = top.find(keys::servers); servers && with_servers)
    script.servers = read_servers_key(*servers, path);
  if (const auto reference = top.find(keys::reference))
    script.reference = read_reference(*reference, script.servers);
  if (const auto reuse = top.find(keys::reuse)) script.reuse = reuse->flag();
  if (const auto port = top.find(keys::port)) script.port = port->number(65535);
  read_secrets(top, script);
  read_spec(top, script);
  read_probes(top, script);
  return script;
}

Script read_script(const std::string& path, bool with_servers) {
  const std::optional<Bytes> text = read_file_if_present(path, limits::script_bytes);
  if (!text) throw Error("there is no script " + path + "; name another, or write one with wireprobe init");
  return parse_script(*text, path, with_servers);
}

std::vector<Server> read_servers(const std::string& path) {
  return parse_servers(read_file(path, limits::script_bytes), path);
}

}  // namespace wireprobe
