#include <charconv>
#include <filesystem>

#include "probe/script/read.hpp"
#include "probe/script/script.hpp"

namespace wireprobe {
namespace {

using yaml::cited;

constexpr std::string_view stored_suffix = "@stored";

Address read_address(const Field& field, Transport transport) {
  if (transport == Transport::unix_socket) return {.host = field.path()};
  const std::string_view text = field.word();
  const std::size_t colon = text.rfind(':');
  std::string_view host = text.substr(0, colon);
  const bool bracketed = host.starts_with('[') && host.ends_with(']');
  if (bracketed) host = host.substr(1, host.size() - 2);
  Address address{.host = std::string{host}};
  const char* const last = text.data() + text.size();
  if (colon == std::string_view::npos || host.empty() ||
      host.find_first_of(bracketed ? "/ " : "/ :") != std::string_view::npos ||
      std::from_chars(text.data() + colon + 1, last, address.port).ptr != last || address.port == 0) {
    field.fail(cited(text) + " is not HOST:PORT",
               R"(Write it like 127.0.0.1:6379 or "[::1]:6379". A path needs transport: unix)");
  }
  return address;
}

Values read_env(const Field& field) {
  Values env;
  for (const auto& [name, value] : field.named()) {
    if (name.word().find('=') != std::string::npos)
      name.fail("the name of a variable cannot hold =", "Write NAME: VALUE");
    const bool is_ours = name.text() == "PORT" || name.text() == "PORT2" || name.text() == "DIR";
    if (is_ours && value.text() != "${" + name.text() + "}") {
      name.fail(cited(name.text()) + " is set by wireprobe", "For a fixed port, use the top-level key port.");
    }
    env.emplace(name.text(), value.text().empty() ? "" : value.word());
  }
  return env;
}

Values read_files(const Field& field) {
  Values files;
  for (const auto& [name, content] : field.named()) {
    const std::string framed = "/" + name.word() + "/";
    if (framed.find("//") != std::string::npos || framed.find("/../") != std::string::npos ||
        framed.ends_with("/./")) {
      name.fail(cited(name.text()) + " is not a file inside $DIR",
                "Use a relative path with no .. in it, such as www/index.html");
    }
    files.emplace(name.text(), content.text());
  }
  return files;
}

TlsOptions read_tls(const Field& field) {
  constexpr std::size_t longest_alpn = 255;
  const Fields fields{field, keys::in_tls};
  TlsOptions tls{.name = fields.word(keys::tls_name)};
  if (const auto alpn = fields.find(keys::alpn)) {
    for (const Field& name : alpn->one_or_more()) {
      if (name.word().size() > longest_alpn)
        name.fail("this name is over 255 bytes", "Write it like alpn: [h2]");
      tls.alpn.push_back(name.word());
    }
  }
  // The files need not exist yet: `build` may make them.
  if (const auto cert = fields.find(keys::cert)) tls.cert = cert->path();
  if (const auto key = fields.find(keys::tls_key)) tls.key = key->path();
  if (tls.cert.empty()) fields.refuse(keys::tls_key, R"(needs "cert")", "Name the client's certificate too.");
  return tls;
}

Server read_server(const Field& name, const Field& field) {
  Server server{.name = name.word()};
  if (server.name.ends_with(stored_suffix))
    name.fail("a name that ends in @stored is kept for --against", "Rename the server.");
  if (!field.is_mapping()) {
    if (field.is_list())
      field.fail("a command is text, not a list", "Write it on one line, as for the shell.");
    server.run = field.word();
    server.folder = folder_of(field.node().source->path());
    return server;
  }
  const Fields fields{field, keys::in_server};
  fields.one_of(keys::list<keys::run, keys::address>,
                "Keep run to have it started, or address if it is running already.");
  server.folder = read_folder(fields, field);
  server.run = fields.word(keys::run);
  server.build = fields.word(keys::build);
  server.stop = fields.word(keys::stop);
  server.claims = read_claims(fields);
  if (const auto ready = fields.find(keys::ready)) server.ready = ready->regex();
  if (const auto env = fields.find(keys::env)) server.env = read_env(*env);
  if (const auto files = fields.find(keys::files)) server.files = read_files(*files);
  if (const auto transport = fields.find(keys::transport)) server.transport = transport->choice<Transport>();
  if (const auto verify = fields.find(keys::verify)) server.verify = verify->flag();
  if (const auto tls = fields.find(keys::tls)) server.tls = read_tls(*tls);
  if (server.transport == Transport::udp || server.transport == Transport::stdio)
    fields.refuse(keys::tls, "does not go with " + std::string{name_of(server.transport)},
                  "Remove one of the two.");
  if (const auto sources = fields.find(keys::sources)) {
    for (const Field& glob : sources->one_or_more()) server.sources.push_back(glob.word());
  }
  if (server.transport == Transport::stdio)
    fields.refuse(keys::address, "does not go with stdio", "Use run.");
  if (const auto address = fields.find(keys::address)) {
    server.address = read_address(*address, server.transport);
    for (const keys::Key* key : keys::list<keys::stop, keys::ready, keys::files>) {
      fields.refuse(*key, R"(does not go with "address")",
                    "wireprobe neither starts nor stops such a server.");
    }
  }
  return server;
}

}  // namespace

std::string read_folder(const Fields& fields, const Field& owner) {
  const auto field = fields.find(keys::folder);
  if (!field) return folder_of(owner.node().source->path());
  std::string folder = field->path();
  if (std::error_code error; !std::filesystem::is_directory(folder, error)) {
    field->fail("there is no folder " + cited(field->text()),
                "A relative path starts at the folder of this file.");
  }
  return folder;
}

std::vector<Server> read_server_mapping(const Field& field) {
  std::vector<Server> servers;
  for (const auto& [name, value] : field.named()) servers.push_back(read_server(name, value));
  return servers;
}

Server parse_server_option(std::string_view option) {
  const std::size_t equals = option.find('=');
  const std::string_view name = option.substr(0, equals);
  // With a space in it, the "name" is the start of a command such as: server --port=$PORT
  if (equals == std::string_view::npos || name.empty() || name.find(" -") != std::string_view::npos ||
      option.find_first_not_of(' ', equals + 1) == std::string_view::npos) {
    throw Error("--server takes NAME=COMMAND, as in --server 'old=./server $PORT', but got " + cited(option));
  }
  if (name.ends_with(stored_suffix))
    throw Error("--server: a name that ends in @stored is kept for --against");
  return {.name = std::string{name}, .folder = folder_of("."), .run = std::string{option.substr(equals + 1)}};
}

}  // namespace wireprobe
