import assert from "node:assert";
import childProcess from "node:child_process";
import fs from "node:fs";
import net from "node:net";
import dgram from "node:dgram";
import os from "node:os";
import path from "node:path";
import tls from "node:tls";
import zlib from "node:zlib";

// THE TEST

// The rest starts the server, talks to it and reads its replies. A string holds one byte in each character.

// A daemon leaves the process group, but keeps its environment or its files.
const FIND_PROCESSES = 'grep -lzxF "DIR=$0" /proc/[0-9]*/environ; find /proc/[0-9]*/fd -lname "$0.log"';

const toBuffer = (text) => Buffer.from(text, "latin1");

const fromUnicode = (text) => Buffer.from(text).toString("latin1");

const now = () => Date.now() / 1000;

// A freshly started server, for as long as `use` runs.
async function withServer(here, use) {
  const holders = [net.createServer(), net.createServer()];
  await Promise.all(holders.map((each) => new Promise((done) => each.listen(0, "127.0.0.1", done))));
  const server = new Server(here, ...holders.map((each) => String(each.address().port)));
  await Promise.all(holders.map((each) => new Promise((done) => each.close(done))));
  try {
    await use(server);
  } finally {
    await server.stop();
  }
}

class Server {
  constructor(here, PORT, PORT2) {
    this.here = here;
    this.scratch = fs.mkdtempSync(path.join(os.tmpdir(), "server-"));
    fs.chmodSync(this.scratch, 0o755);
    this.log = `${this.scratch}.log`;
    this.values = { PORT, PORT2, DIR: this.scratch };
    this.env = { ...process.env, LC_ALL: "C.UTF-8", LANG: "C.UTF-8", TZ: "UTC", ...this.values };
    this.host = "127.0.0.1";
    this.socketPath = `${this.scratch}/socket`;
    this.connections = [];
    this.jar = new Map();
    this.began = now();
  }

  async stop() {
    for (const connection of this.connections) connection.release();
    if (this.child) {
      if (this.stopCommand)
        childProcess.spawnSync("sh", ["-c", this.stopCommand], { cwd: this.cwd, env: this.env });
      for (const signal of ["-TERM", "-KILL"]) {
        childProcess.spawnSync("sh", [
          "-c",
          `kill ${signal} -${this.child.pid} ${this.processes().join(" ")}`,
        ]);
        await this.waitUntil(() => this.exitStatus !== undefined, 1);
      }
    }
    for (const each of [this.scratch, this.log]) fs.rmSync(each, { recursive: true, force: true });
  }

  usePort(port) {
    this.values.PORT = this.env.PORT = port;
  }

  // Where the server runs already, unless there is a command to start one.
  useAddress(address) {
    if (process.env.SERVER_COMMAND) return;
    this.socketPath = process.env.SERVER_ADDRESS ?? address;
    [, this.host, this.values.PORT] = /^\[?(.*?)\]?:(\d+)$/.exec(this.socketPath) ?? [];
  }

  needSecret(name, fallback) {
    this.values[name] = fromUnicode(process.env[name] ?? "") || fallback;
    assert.ok(this.values[name], `set the environment variable ${name}`);
    this.setVariable(name, this.values[name]);
  }

  textInFile(file, pattern) {
    return (
      new Found([fs.existsSync(file) ? fs.readFileSync(file, "latin1") : ""]).extract(pattern).pieces[0] ?? ""
    );
  }

  toBase64(text) {
    return toBuffer(text).toString("base64");
  }

  codeForUrl(name) {
    const code = (byte) => `%${toBuffer(byte).toString("hex").toUpperCase()}`;
    this.values[`${name}:url`] = this.values[name].replace(/[^\w.~-]/g, code);
  }

  codeForJson(name) {
    this.values[`${name}:json`] = JSON.stringify(this.values[name]).slice(1, -1);
  }

  besideTest(file) {
    return path.resolve(this.here, toBuffer(file).toString());
  }

  setVariable(name, value) {
    this.env[name] = toBuffer(value).toString();
  }

  writeFile(name, content) {
    const file = path.join(this.scratch, toBuffer(name).toString());
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, content, "latin1");
    for (let each = file; each !== this.scratch; each = path.dirname(each)) {
      fs.chmodSync(each, each === file ? 0o644 : 0o755);
      fs.utimesSync(each, 1577836800, 1577836800);
    }
  }

  stopWith(command) {
    this.stopCommand = toBuffer(command).toString();
  }

  workIn(folder) {
    const wanted = process.env.SERVER_FOLDER ?? this.besideTest(folder);
    this.cwd = fs.existsSync(wanted) ? wanted : ".";
  }

  launch(fallback, piped = false) {
    const command = process.env.SERVER_COMMAND || toBuffer(fallback).toString();
    assert.ok(command || !this.socketPath.startsWith(this.scratch), "set SERVER_COMMAND to start the server");
    if (!command) return;
    const log = fs.openSync(this.log, "a");
    const stdio = piped ? ["pipe", "pipe", log] : ["ignore", log, log];
    const options = { cwd: this.cwd, env: this.env, stdio, detached: true };
    this.child = childProcess.spawn("sh", ["-c", `exec 9>&2; ${command}`], options);
    this.child.on("exit", (code, signal) => (this.exitStatus = code ?? 128 + os.constants.signals[signal]));
    fs.closeSync(log);
  }

  processes() {
    const found = childProcess.spawnSync("sh", ["-c", FIND_PROCESSES, this.scratch]);
    return String(found.stdout).match(/(?<=\/proc\/)\d+/g) ?? [];
  }

  // Either "running", or the exit status as a shell would give it.
  state() {
    const running = this.exitStatus === undefined || (this.exitStatus === 0 && this.processes().length > 0);
    return new Found([running ? "running" : `status ${this.exitStatus}`]);
  }

  async waitForStart(started) {
    if (!this.child) return;
    await this.waitUntil(() => started() || !this.state().are("running"), this.startup);
    const output = fs.readFileSync(this.log, "utf8").slice(-2000);
    assert.ok(started(), `the server did not start (${this.state().pieces}):\n${output}`);
  }

  // Asks the kernel, since the server would notice a trial connection.
  async waitForPort(protocol) {
    const port = Number(this.values.PORT).toString(16).toUpperCase().padStart(4, "0");
    const tables = [`/proc/net/${protocol}`, `/proc/net/${protocol}6`].filter(fs.existsSync);
    const bound = (address) =>
      tables.some((each) => RegExp(`${address}:${port} 0+:0000`).test(fs.readFileSync(each)));
    await this.waitForStart(() => bound(""));
    if (this.child && bound("0{24}01000000")) this.host = "::1";
  }

  async waitForSocket() {
    const listens = (row) => row.includes(" 00010000 ") && row.endsWith(` ${this.socketPath}`);
    await this.waitForStart(() => fs.readFileSync("/proc/net/unix", "utf8").split("\n").some(listens));
  }

  async waitForOutput(pattern) {
    await this.waitForStart(() => RegExp(pattern).test(fs.readFileSync(this.log, "latin1")));
  }

  connectTcp() {
    return this.connected(
      net.connect({ host: this.host, port: this.values.PORT, allowHalfOpen: true, noDelay: true }),
    );
  }

  connectUnix() {
    return this.connected(net.connect({ path: this.socketPath, allowHalfOpen: true }));
  }

  async connected(socket) {
    const connection = new Connection(this, socket, socket);
    await this.waitUntil(() => !socket.connecting, this.timeout);
    return connection;
  }

  async connectUdp() {
    const socket = dgram.createSocket(this.host.includes(":") ? "udp6" : "udp4");
    await new Promise((done) => socket.connect(Number(this.values.PORT), this.host, done));
    socket.on("message", (data) => socket.emit("data", data));
    socket.write = (data, done) => socket.send(data, done);
    socket.destroy = () => socket.close();
    return new Connection(this, socket, socket);
  }

  connectStdio() {
    return new Connection(this, this.child.stdout, this.child.stdin);
  }

  concat(...texts) {
    return texts.join("");
  }

  repeat(text, times) {
    return text.repeat(times);
  }

  fill(text) {
    return text.replace(/\$\{([\w:]+)\}/g, (whole, name) =>
      Object.hasOwn(this.values, name) ? this.values[name] : whole,
    );
  }

  save(name, found) {
    assert.ok(found.pieces.length > 0, `the reply has nothing to save as ${name}`);
    this.values[name] = found.pieces[0];
  }

  authority() {
    return `${this.host.includes(":") ? `[${this.host}]` : this.host}:${this.values.PORT}`;
  }

  decimalLength(extra, separator, content) {
    return content.length + extra + separator + content;
  }

  codedLength(spelling, extra, separator, content) {
    let size = content.length + extra;
    const wide = (width) =>
      Array.from({ length: width }, (_, at) => Math.floor(size / 256 ** (width - 1 - at)) % 256);
    let code = [];
    if (spelling === "hex") return size.toString(16) + separator + content;
    if (spelling === "varint") {
      for (; size > 127; size >>= 7) code.push((size & 127) | 128);
      code.push(size);
    } else if (spelling === "websocket") {
      code = size < 126 ? [128 | size] : size < 65536 ? [254, ...wide(2)] : [255, ...wide(8)];
    } else {
      code = wide(parseInt(spelling.slice(1)) / 8);
      if (spelling.endsWith("le")) code.reverse();
    }
    return String.fromCharCode(...code) + separator + content;
  }

  keepCookies(headers, requestPath) {
    for (const header of headers.pieces) {
      const [, name, value, rest] = /^([^=;]*)=?([^;]*)(.*)/s.exec(header);
      const attributes = new Found([rest]).parts(";");
      const scope =
        attributes.named("path").having("^/").pieces.at(-1) ?? (requestPath.replace(/\/[^/]*$/, "") || "/");
      const age = attributes.named("max-age");
      const life = age.are() ? attributes.named("expires").secondsAfter(this.began) : age;
      this.jar.set(`${name};${scope}`, { scope, pair: `${name.trim()}=${value.trim()}` });
      if (life.between(-1e18, 0)) this.jar.delete(`${name};${scope}`);
    }
  }

  cookieHeader(requestPath) {
    const fits = ({ scope }) => `${requestPath}/`.startsWith(scope.replace(/\/?$/, "/"));
    const cookies = [...this.jar.values()].filter(fits).sort((a, b) => b.scope.length - a.scope.length);
    return cookies.length > 0 ? `Cookie: ${cookies.map(({ pair }) => pair).join("; ")}\r\n` : "";
  }

  beginStep() {
    this.began = now();
    this.late = false;
    for (const connection of this.connections) connection.received = [];
  }

  async waitUntil(done, seconds) {
    for (const deadline = now() + seconds; !done(); await new Promise((wake) => setTimeout(wake, 2))) {
      if (now() > deadline) return false;
    }
    return true;
  }

  async waitForTime(seconds) {
    await this.waitUntil(() => false, seconds);
  }

  async waitForSilence() {
    const since = now();
    const quiet = () => now() > Math.max(since, ...this.connections.map((each) => each.heard)) + this.idle;
    if (!(await this.waitUntil(quiet, this.timeout + this.idle))) this.late = true;
  }

  async waitForExit() {
    await this.waitUntil(() => !this.state().are("running"), this.timeout);
  }

  pace() {
    return new Found([this.late ? "timed out" : "in time"]);
  }
}

// Keeps what the server has sent since the step began, and how the connection ended.
class Connection {
  constructor(server, reader, writer) {
    Object.assign(this, { server, socket: reader, received: [], history: "", end: "open", heard: 0 });
    server.connections.push(this);
    this.attach(reader, writer);
  }

  attach(reader, writer) {
    Object.assign(this, { reader, writer });
    const finish = (end) => {
      if (this.end === "open") Object.assign(this, { end, heard: now() });
    };
    reader.on("data", (data) => {
      this.received.push(data.toString("latin1"));
      this.history += this.received.at(-1);
      this.heard = now();
    });
    reader.on("end", () => finish("fin"));
    reader.on("error", ({ code }) =>
      finish(code === "ECONNREFUSED" || code === "ENOENT" ? "refused" : "reset"),
    );
    writer.on("error", () => {});
  }

  async startTls(name, alpn, certificate, key, verify) {
    const read = (file) => (file ? fs.readFileSync(file) : undefined);
    const host = name || this.server.host;
    const secure = tls.connect({
      socket: this.socket,
      host,
      servername: net.isIP(host) ? undefined : host,
      ALPNProtocols: alpn ? alpn.split(",") : undefined,
      cert: read(certificate),
      key: read(key),
      rejectUnauthorized: verify && !this.server.child, // A server that the test starts may be self-signed.
    });
    await new Promise((done, fail) => secure.once("secureConnect", done).once("error", fail));
    this.attach(secure, secure);
  }

  async send(...texts) {
    this.server.beginStep();
    await this.write(texts.join(""));
  }

  // With no cuts, each byte goes alone. The pause lets the server read one piece at a time.
  async sendCut(data, pause, ...cuts) {
    this.server.beginStep();
    const starts = cuts.length > 0 ? [0, ...cuts] : Array.from(data, (_, at) => at);
    for (const [index, start] of starts.entries()) {
      if (start > 0) await this.server.waitForTime(pause);
      await this.write(data.slice(start, starts[index + 1]));
    }
  }

  async write(data) {
    let written = false;
    this.writer.write(toBuffer(data), () => (written = true));
    if (!(await this.server.waitUntil(() => written, this.server.timeout))) this.server.late = true;
  }

  halfClose() {
    this.writer.end();
  }

  async hangUp() {
    if (this.writer.encrypted) await new Promise((done) => this.writer.end(done));
    this.release();
  }

  abort() {
    if (this.socket.remotePort) this.socket.resetAndDestroy();
    this.release();
  }

  release() {
    if (this.end !== "closed") for (const stream of new Set([this.reader, this.writer])) stream.destroy();
    this.end = "closed";
  }

  stopReading() {
    this.reader.pause();
  }

  resumeReading() {
    this.reader.resume();
  }

  // The command reads all that this connection has received.
  outputOf(command, cwd) {
    const values = Object.entries(this.server.values).filter(([, value]) => !value.includes("\0"));
    const options = {
      cwd,
      env: { ...this.server.env, ...Object.fromEntries(values) },
      input: toBuffer(this.history),
    };
    const result = childProcess.spawnSync("sh", ["-c", toBuffer(command).toString()], options);
    assert.strictEqual(result.status, 0, `${command} failed: ${result.stderr}`);
    return result.stdout.toString("latin1");
  }

  // Gives up quietly, and leaves it to the assertion to say what is wrong.
  async waitFor(count, find) {
    const done = () => find().pieces.length >= count || this.end !== "open";
    if (!(await this.server.waitUntil(done, this.server.timeout))) this.server.late = true;
  }

  async waitForEnd() {
    await this.server.waitUntil(() => this.end !== "open", this.server.timeout);
  }

  reply() {
    return new Found([this.received.join("")]);
  }

  datagrams() {
    return new Found(this.received);
  }

  ending() {
    return new Found([this.end]);
  }

  // The seconds from the start of the step to the last thing that the server did in it.
  delay() {
    return new Found(this.heard >= this.server.began ? [(this.heard - this.server.began).toFixed(3)] : []);
  }

  explain(expectation, found) {
    const show = (value) => JSON.stringify(value).slice(0, 1000);
    return `expected ${expectation}; found ${show(found.pieces)} in ${show(this.received.join(""))} (${this.end})`;
  }
}

// Pieces of a reply. Each method looks into every piece; what is not there leaves no piece.
class Found {
  constructor(pieces = []) {
    this.pieces = pieces;
  }

  are(...expected) {
    return this.pieces.length === expected.length && expected.every((text, at) => text === this.pieces[at]);
  }

  between(least, most) {
    return (
      this.allMatch(/^-?\d+(\.\d+)?([eE][-+]?\d+)?$/) && this.pieces.every((x) => least <= x && x <= most)
    );
  }

  // For a date of which nobody knows whether it moves with the calendar.
  fixedOrAfter(date, moment, least, most) {
    return this.are(date) || this.secondsAfter(moment).between(least, most);
  }

  allMatch(pattern) {
    return !this.are() && this.having(pattern).pieces.length === this.pieces.length;
  }

  noneMatch(pattern) {
    return !this.are() && this.having(pattern).are();
  }

  among(others) {
    return (
      !this.are() && this.pieces.every((text) => text && others.pieces.some((other) => other.includes(text)))
    );
  }

  flatMap(look) {
    return new Found(this.pieces.flatMap((text) => look(text)));
  }

  // The whole messages at the start of each piece.
  cut(sizeOfFirst) {
    return this.flatMap((text) => {
      const messages = [];
      for (let size; text && (size = sizeOfFirst(text)) > 0 && size <= text.length; text = text.slice(size)) {
        messages.push(text.slice(0, size));
      }
      return messages;
    });
  }

  plus(more) {
    return new Found([...this.pieces, ...more.pieces]);
  }

  nth(index) {
    return new Found(this.pieces.slice(index, index + 1 || undefined));
  }

  counted() {
    return new Found([String(this.pieces.length)]);
  }

  distinct() {
    return new Found([...new Set(this.pieces)].sort());
  }

  merged() {
    return new Found([this.pieces.join(" ")]);
  }

  sizes() {
    return this.flatMap((text) => String(text.length));
  }

  having(pattern) {
    return this.flatMap((text) => (RegExp(pattern).test(text) ? text : []));
  }

  // Each match, or its first group.
  extract(pattern) {
    const matches = (text) => [...text.matchAll(RegExp(pattern, "g"))];
    return this.flatMap((text) => matches(text).map((found) => found[Math.min(found.length - 1, 1)] ?? ""));
  }

  // With ${NAME} in place of a value that is particular to this run.
  masked(name, values) {
    return this.flatMap((text) => text.split(values[name]).join(`\${${name}}`));
  }

  lines() {
    return this.cut((text) => text.indexOf("\n") + 1);
  }

  parts(separators) {
    const pieces = this.flatMap((text) => text.split(RegExp(`[${separators.replace(/[\]\\^-]/g, "\\$&")}]`)));
    return pieces.flatMap((piece) => piece.replace(/^[ \t\r\n]+|[ \t\r\n]+$/g, "") || []);
  }

  // The value of each `name: value`, `name=value` or bare `name`, in either case.
  named(name) {
    const fits = (text) => text.slice(0, name.length).toLowerCase() === name.toLowerCase();
    return this.flatMap((text) => (fits(text) ? text.slice(name.length) : [])).extract(
      /^[ \t]*(?:[:=][ \t]*([^]*))?$/,
    );
  }

  // A negative offset counts from the end.
  bytesAt(offset, size) {
    const fits = (text) => -text.length <= offset && offset <= text.length - size;
    return this.flatMap((text) => (fits(text) ? text.slice(offset).slice(0, size) : []));
  }

  bits(mask) {
    return this.flatMap((text) =>
      toBuffer(text)
        .map((byte, at) => byte & mask.charCodeAt(at))
        .toString("latin1"),
    );
  }

  // Messages with a length at `offset`, which with `extra` counts the bytes after it.
  records(offset, spelling, extra) {
    return this.cut((text) => {
      const data = [...toBuffer(text.slice(offset, offset + 8))];
      const isVarint = spelling === "varint";
      const width = isVarint
        ? data.findIndex((byte) => byte < 128) + 1 || text.length
        : parseInt(spelling.slice(1)) / 8;
      const digits = spelling.endsWith("be") ? data.slice(0, width) : data.slice(0, width).reverse();
      return (
        offset +
        width +
        extra +
        digits.reduce((sum, byte) => (isVarint ? sum * 128 + (byte & 127) : sum * 256 + byte), 0)
      );
    });
  }

  // Reads ISO 8601, an HTTP date, or seconds (or thousandths of them, and so on) since 1970.
  secondsAfter(moment) {
    return this.flatMap((text) => {
      const number = /^(\d{10})(?:\d{3})*(?:\.\d+)?$/.exec(text);
      const iso = /^(\d{4}-\d\d-\d\d)(?:[T ]([\d:]{8})[.,\d]*)?Z?(?:([-+]\d\d):?(\d\d))?$/.exec(text);
      const date = iso ? `${iso[1]}T${iso[2] ?? "00:00"}${iso[3] ?? "+00"}:${iso[4] ?? "00"}` : text;
      const seconds = number
        ? Number(number[1])
        : iso || text.endsWith(" GMT")
          ? Date.parse(date) / 1000
          : NaN;
      return Number.isNaN(seconds) ? [] : (seconds - moment).toFixed(3);
    });
  }

  httpResponses() {
    return this.cut((text) => readHttp(text)?.size);
  }

  httpStatus() {
    return this.extract(/^HTTP\/\S+ +(\d{3})/);
  }

  httpReason() {
    return this.extract(/^HTTP\/\S+ +\d{3} *([^\r\n]*)/);
  }

  httpHead() {
    return this.extract(/^([^]*?\n)\r?\n/);
  }

  httpHeader(name) {
    return this.httpHead().parts("\n").named(name);
  }

  // With its chunks joined, but still compressed.
  httpBody() {
    return this.flatMap((text) => readHttp(text)?.content ?? []);
  }

  // Undoes gzip and deflate, and leaves alone what is neither.
  inflated() {
    return this.flatMap((text) => {
      try {
        return zlib.unzipSync(toBuffer(text)).toString("latin1");
      } catch {
        return text;
      }
    });
  }

  jsonValues() {
    return this.cut((text) => jsonEnd(text, 0));
  }

  // Values stay as they were written: JSON.parse would round a 64-bit id.
  jsonKey(name) {
    const isValue = (_, at, items) => at % 2 === 1 && new Found([items[at - 1]]).jsonText().are(name);
    return this.flatMap((text) => jsonChildren(text, "{").filter(isValue));
  }

  jsonKeys() {
    return this.flatMap((text) => jsonChildren(text, "{").filter((_, at) => at % 2 === 0)).jsonText();
  }

  jsonItems() {
    return this.flatMap((text) => jsonChildren(text, "["));
  }

  // The content of each string, in UTF-8.
  jsonText() {
    return this.flatMap((text) =>
      text.startsWith('"') ? fromUnicode(JSON.parse(toBuffer(text).toString())) : [],
    );
  }

  respValues() {
    return this.cut((text) => respEnd(text, 0));
  }

  respItems() {
    return this.extract(/^[*~>%|]\d+\r?\n([^]*)/).respValues();
  }

  respText() {
    return this.extract(/^(?:[$=!]\d+\r?\n|[-+:,(#])([^]*?)\r?\n$/);
  }

  websocketFrames() {
    return this.extract(/^(?:HTTP\/[^]*?\n\r?\n)?([^]+)/).cut((text) =>
      frameSizes(text).reduce((a, b) => a + b),
    );
  }

  websocketData() {
    return this.flatMap((text) => text.slice(frameSizes(text)[0]));
  }
}

function matchAt(regex, text, at) {
  return Object.assign(RegExp(regex, "y"), { lastIndex: at }).exec(text);
}

// The size and the content of the first response, once it is whole.
function readHttp(text) {
  const head = /^(?:HTTP\/|Content-)[^]*?\n\r?\n/.exec(text)?.[0];
  if (!head) return null;
  let [size, content] = [head.length, ""];
  if (/^HTTP\/\S+ +(1|204|304)/.test(head) || text.startsWith("HTTP/1.", size)) return { size, content };
  if (/\ntransfer-encoding:.*chunked/i.test(head)) {
    for (let line; (line = matchAt(/\s*([0-9a-fA-F]+)[^\n]*\n/, text, size));) {
      const [start, length] = [size + line[0].length, parseInt(line[1], 16)];
      size = start + length;
      content += text.slice(start, size);
      const trailers = length === 0 && matchAt(/(?:[^\r\n][^\n]*\n)*\r?\n/, text, size);
      if (length === 0) return trailers && { size: size + trailers[0].length, content };
    }
    return null;
  }
  const length = /^content-length:[ \t]*(\d+)/im.exec(head);
  size = length ? size + Number(length[1]) : text.length;
  return size <= text.length ? { size, content: text.slice(head.length, size) } : null;
}

// Where the first value ends; 0 if there is none.
function jsonEnd(text, at) {
  const next = /[ \t\r\n]*(?:([[{])|([\]}])|"[^"\\]*(?:\\.[^"\\]*)*"|[-+.\w]+|([,:]))/;
  for (let depth = 0, token; (token = matchAt(next, text, at));) {
    at += token[0].length;
    depth += token[1] ? 1 : token[2] ? -1 : 0;
    if (depth <= 0) return depth < 0 || token[3] ? 0 : at;
  }
  return 0;
}

// The items of an array, or the keys and values of an object in turn.
function jsonChildren(text, bracket) {
  const children = [];
  let sign = text.trimStart().startsWith(bracket) && matchAt(/\s*./, text, 0);
  for (let start, end; sign && (end = jsonEnd(text, (start = sign.index + sign[0].length)));) {
    children.push(text.slice(start, end).trimStart());
    sign = matchAt(/\s*[,:]/, text, end);
  }
  return children;
}

// Where the value at `at` ends; 0 until it is whole.
function respEnd(text, at) {
  const line = matchAt(/([-+:,(#_$=!*~>%|])(\d*)[^\n]*\n/, text, at);
  if (!line) return 0;
  const count = Number(line[2]);
  at += line[0].length;
  if ("$=!".includes(line[1]) && line[2]) return text.indexOf("\n", at + count) + 1;
  const items = { "*": count, "~": count, ">": count, "%": 2 * count, "|": 2 * count + 1 }[line[1]] ?? 0;
  for (let item = 0; item < items && at > 0; item++) at = respEnd(text, at);
  return at;
}

// Of a WebSocket frame's header, and of its data.
function frameSizes(text) {
  const data = toBuffer(text.slice(0, 10).padEnd(10, "\0"));
  const size = data[1] & 127;
  return size === 126 ? [4, data.readUInt16BE(2)] : size === 127 ? [10, data.readUIntBE(4, 6)] : [2, size];
}

export { withServer };
