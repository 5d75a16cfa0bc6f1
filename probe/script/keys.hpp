#pragma once

#include <array>
#include <span>
#include <string_view>

/// Every key of the script language. The reader, the writer and the JSON Schema know keys from here alone.
namespace wireprobe::keys {

struct Key {
  std::string_view name;
  /// Alternatives separated by `|`: a section's id, a type that schema.cpp defines, `[TYPE]` for a list,
  /// `{TYPE}` for a mapping from names, or `=WORD`.
  std::string_view type;
  std::string_view help;
  bool required = false;
};

/// One kind of mapping.
struct Section {
  std::string_view id;
  std::string_view noun;
  std::span<const Key* const> keys;
};

// clang-format off
inline constexpr Key servers{"servers", "text|{command}", "The servers by name, or the path of a file that holds them."};
inline constexpr Key probes{"probes", "[probe]", "What to replay on every server."};
inline constexpr Key eol{"eol", "text", R"(What ends a line. Default: "\r\n".)"};
inline constexpr Key idle{"idle", "duration", "The silence that ends a step. Default: 400ms."};
inline constexpr Key timeout{"timeout", "duration", "The longest that a step may take. Default: 10s."};
inline constexpr Key ignore{"ignore", "[ignore]", "Differences to keep out of the findings."};
inline constexpr Key protocol{"protocol", "protocol", "json, http, websocket, resp, text, binary, or a Wireshark dissector. Default: recognised from the bytes."};
inline constexpr Key startup{"startup", "duration", "The longest that a server may take to listen. Default: 30s."};
inline constexpr Key reuse{"reuse", "flag", "Start each server once for many probes."};
inline constexpr Key port{"port", "count", "The port that the servers listen on. Default: a free one."};
inline constexpr Key setup{"setup", "[step]", "Steps that start every probe: captured, not compared."};
inline constexpr Key secrets{"secrets", "[text]", "Environment variables that payloads may use as ${NAME}."};
inline constexpr Key fallbacks{"fallbacks", "{secret}", "The values of secrets whose variables are not set."};
inline constexpr Key reference{"reference", "text", "The server to trust."};
inline constexpr Key spec{"spec", "spec", "The specification that verdicts cite."};
inline constexpr Key codecs{"codecs", "{codec}", "Encoders and decoders by name, for roundtrip."};
inline constexpr Key cases{"cases", "[case]", "Values for roundtrip."};

inline constexpr Key source_file{"file", "text", "A file that holds the value."};
inline constexpr Key source_match{"match", "text", "A regex whose group 1 is the value. Default: the first line."};
inline constexpr Key base64{"base64", "text", "The value is this text, with other secrets filled in, as base64."};

inline constexpr Key run{"run", "text", "The shell command that starts the server. It gets $PORT, $PORT2 and $DIR."};
inline constexpr Key address{"address", "text", "HOST:PORT, or a socket's path, of a server that is running already."};
inline constexpr Key folder{"folder", "text", "Where the commands run. Default: the folder of this file."};
inline constexpr Key build{"build", "text", "A shell command to run once, first."};
inline constexpr Key stop{"stop", "text", "A shell command that stops the server."};
inline constexpr Key ready{"ready", "text", "A regex that the server's output matches once it can serve."};
inline constexpr Key env{"env", "{text}", "Environment variables for the server."};
inline constexpr Key files{"files", "{text}", "Files to write into $DIR before each start."};
inline constexpr Key transport{"transport", "transport", "How to reach the server. Default: tcp."};
inline constexpr Key verify{"verify", "flag", "Check the TLS certificate of an address. Default: true."};
inline constexpr Key tls{"tls", "tls", "Options for transport: tls and for starttls."};
inline constexpr Key sources{"sources", "text|[text]", "Globs for the files that mutate changes."};
inline constexpr Key claims{"claims", "claims", "The version of the specification that it says it follows."};

inline constexpr Key alpn{"alpn", "text|[text]", "The protocols to offer, such as h2."};
inline constexpr Key tls_name{"name", "text", "The host name to ask for. Default: that of the address, or localhost."};
inline constexpr Key cert{"cert", "text", "A PEM file with the client's certificate."};
inline constexpr Key tls_key{"key", "text", "A PEM file with its key. Default: the same file."};

inline constexpr Key name{"name", "text", "A unique name.", true};
inline constexpr Key note{"note", "text", "What it shows."};
inline constexpr Key rule{"rule", "text", "The id of the rule in spec that it tests."};
inline constexpr Key steps{"steps", "[step]", "What to do, in order.", true};

inline constexpr Key send{"send", "text|[part]", "Send these bytes, or several parts in one write."};
inline constexpr Key line{"line", "text", "Send these bytes, then eol."};
inline constexpr Key hex{"hex", "text", "Send these bytes, given as pairs of hex digits."};
inline constexpr Key file{"file", "text", "Send the content of this file."};
inline constexpr Key http{"http", "text", "Send this request, such as POST /login, with Host, Content-Length and cookies."};
inline constexpr Key headers{"headers", "{values}", "Headers by name. One with no value is left out."};
inline constexpr Key json{"json", "text|[part]", "The body, sent with Content-Type: application/json."};
inline constexpr Key body{"body", "text|[part]", "The body."};
inline constexpr Key websocket{"websocket", "text", "Send the opening handshake for this path."};
inline constexpr Key frame{"frame", "text|[part]", "Send one masked WebSocket text frame."};
inline constexpr Key length{"length", "spelling", "Send the size of \"of\" in this spelling, then \"between\", then \"of\"."};
inline constexpr Key of{"of", "text|[part]", "What the length counts."};
inline constexpr Key plus{"plus", "integer", "What to add to the length."};
inline constexpr Key between{"between", "text|[part]", "What stands between the length and what it counts."};
inline constexpr Key cookies{"cookies", "text", "Send a Cookie header with the server's cookies for this path, if it has set any."};
inline constexpr Key command{"command", "text", "Send what this shell command prints. Its input is all that the connection has received."};
inline constexpr Key starttls{"starttls", "text", "Speak TLS on this connection from here on."};
inline constexpr Key connect{"connect", "text", "Open this connection and listen."};
inline constexpr Key shutdown{"shutdown", "text", "Half-close this connection."};
inline constexpr Key close{"close", "text", "Close this connection."};
inline constexpr Key reset{"reset", "text", "Close this connection with RST."};
inline constexpr Key pause{"pause", "text", "Stop reading this connection."};
inline constexpr Key resume{"resume", "text", "Read this connection again."};
inline constexpr Key wait{"wait", "duration", "Send nothing and listen this long."};
inline constexpr Key conn{"conn", "text", "The connection to send on. Default: main."};
inline constexpr Key repeat{"repeat", "count", "The payload this many times over."};
inline constexpr Key split{"split", "=each|count|[count]", "Cut the payload into separate writes at these offsets."};
inline constexpr Key then{"then", "=shutdown|=close|=reset", "End the connection at once after the write."};
inline constexpr Key until{"until", "text", "Wait up to timeout for a reply that matches this regex."};
inline constexpr Key expect{"expect", "text|expect", "What every server must answer."};
inline constexpr Key save{"save", "{saved}", "Keep group 1 of a regex, or a field, as ${NAME}."};
inline constexpr Key compare{"compare", "flag", "With false, the step is captured but not compared."};

inline constexpr Key text{"text", "text", "The whole raw reply."};
inline constexpr Key match{"match", "text", "A regex that the reply must match."};
inline constexpr Key not_match{"not", "text", "A regex that the reply must not match."};
inline constexpr Key end{"end", "ending", "How the connection must stand after the step."};
inline constexpr Key fields{"fields", "{text}", "The value that each of these fields must have."};

inline constexpr Key saved_field{"field", "text", "The field to keep, such as body.token.", true};
inline constexpr Key saved_match{"match", "text", "Keep only group 1 of this regex in the field's value."};

inline constexpr Key bytes{"bytes", "text", "A regex whose match, or its group 1, equals any other match."};
inline constexpr Key field{"field", "text", "A field: its value, all below it, and whether it is there. * matches any text."};
inline constexpr Key unordered{"unordered", "text", "A list, or messages, whose order does not matter."};
inline constexpr Key kind{"kind", "kind", "A kind of finding."};
inline constexpr Key preset{"preset", "preset", "A ready-made set of rules."};

inline constexpr Key current{"current", "text", "The newest version."};
inline constexpr Key rules{"rules", "[rule]", "What the specification demands."};
inline constexpr Key id{"id", "text", "The name by which probes and cases cite the rule.", true};
inline constexpr Key since{"since", "text", "The version that brought the rule."};
inline constexpr Key side{"side", "side", "Whom the rule binds."};
inline constexpr Key sections{"sections", "text|[text]", "Where the specification says so."};
inline constexpr Key verified{"verified", "text", "The day on which this was checked, as YYYY-MM-DD."};
inline constexpr Key version{"version", "text", "The version that is claimed.", true};
inline constexpr Key evidence{"evidence", "text", "Where the claim is made."};
inline constexpr Key encode{"encode", "text", "A shell command: JSON in, wire text out."};
inline constexpr Key decode{"decode", "text", "A shell command: wire text in, JSON out."};
inline constexpr Key value{"value", "text", "JSON text.", true};
inline constexpr Key wire{"wire", "text", "Wire text that every decoder must read as the value."};
// clang-format on

template <const Key&... Keys>
inline constexpr std::array<const Key*, sizeof...(Keys)> list{&Keys...};

inline constexpr auto payloads =
    list<send, line, hex, file, http, websocket, frame, length, cookies, command>;
/// The payloads come first.
inline constexpr auto actions = list<send, line, hex, file, http, websocket, frame, length, cookies, command,
                                     connect, shutdown, close, reset, pause, resume, wait, starttls>;

/// A key that goes only with one or two of the payloads.
struct Companion {
  const Key* key = nullptr;
  const Key* owner = nullptr;
  const Key* other_owner = nullptr;
};
inline constexpr std::array<Companion, 7> companions{{{&headers, &http, &websocket},
                                                      {&json, &http},
                                                      {&body, &http},
                                                      {&of, &length},
                                                      {&plus, &length},
                                                      {&between, &length},
                                                      {&folder, &command}}};

inline constexpr Section in_script{"script", "the script",
                                   list<servers, probes, eol, idle, timeout, ignore, protocol, startup, reuse,
                                        port, setup, secrets, fallbacks, reference, spec, codecs, cases>};
inline constexpr Section in_server{
    "server", "a server",
    list<run, address, folder, build, stop, ready, env, files, transport, verify, tls, sources, claims>};
inline constexpr Section in_probe{"probe", "a probe",
                                  list<name, note, rule, steps, eol, idle, timeout, ignore, protocol>};
inline constexpr Section in_step{
    "step", "a step",
    list<send, line, hex, file, http, headers, json, body, websocket, frame, length, of, plus, between,
         cookies, command, folder, starttls, connect, shutdown, close, reset, pause, resume, wait, conn,
         repeat, split, then, until, expect, save, compare>};
inline constexpr Section in_part{"part", "a part of a payload",
                                 list<send, line, hex, file, http, headers, json, body, websocket, frame,
                                      length, of, plus, between, cookies, command, folder, repeat>};
inline constexpr Section in_expect{"expect", "an expectation", list<text, match, not_match, end, fields>};
inline constexpr Section in_save{"save", "a saved field", list<saved_field, saved_match>};
inline constexpr Section in_tls{"tls", "the TLS options", list<alpn, tls_name, cert, tls_key>};
inline constexpr Section in_fallback{"fallback", "a fallback", list<source_file, source_match, base64>};
inline constexpr Section in_ignore{"ignore", "an ignore rule", list<bytes, field, unordered, kind, preset>};
inline constexpr Section in_spec{"spec", "the spec", list<current, rules>};
inline constexpr Section in_rule{"rule", "a rule", list<id, since, side, sections, verified>};
inline constexpr Section in_claims{"claims", "a claim", list<version, evidence, verified>};
inline constexpr Section in_codec{"codec", "a codec", list<encode, decode, folder, build, claims>};
inline constexpr Section in_case{"case", "a case", list<name, note, rule, value, wire>};

inline constexpr std::array all_sections{&in_script, &in_server, &in_probe, &in_step, &in_part,
                                         &in_expect, &in_ignore, &in_spec,  &in_rule, &in_claims,
                                         &in_codec,  &in_case,   &in_save,  &in_tls,  &in_fallback};

/// Top-level keys that start with this are not read. They give anchors a place to stand.
inline constexpr std::string_view extension_prefix = "x-";

}  // namespace wireprobe::keys
