// The same keys come in a different order.
//
//   python js cpp       {"command":"send","topic":"t","msg":"hi","delivery":"all","index":0}\r\n
//                                         ^^^^^^^     ^^^^^      ^^^^^^^^^^       ^^^^^^^
//                       ["topic" first]  (from js)
//   rust go             {"command":"send","delivery":"all","index":0,"msg":"hi","topic":"t"}\r\n
//                                         ^^^^^^^^^^       ^^^^^^^   ^^^^^      ^^^^^^^
//                       ["delivery" first]
//
// This test passes on go and rust, and fails on python, js and cpp. wireprobe promoted it from
// key-order-ec5fad90, in the probe delivery.
//
// Run it with node --test, on Node 18 or later.
// SERVER_COMMAND chooses the server: a shell command that gets $PORT and $DIR, and runs in SERVER_FOLDER.
// Build the default server first: go build -o go/out/mq go/mq.go

const test = require("node:test");
const assert = require("node:assert");
const childProcess = require("node:child_process");
const fs = require("node:fs");
const net = require("node:net");
const os = require("node:os");
const path = require("node:path");

const HERE = __dirname;

async function replay() {
  await withServer(HERE, async (server) => {
    await start(server);
    const connReader = await server.connectTcp();
    await connReader.send('{"command":"subscribe","topic":"t"}\r\n');
    await connReader.waitFor(1, () => connReader.reply().lines());

    const connWriter = await server.connectTcp();
    await connWriter.send('{"command":"send","topic":"t","msg":"hi","delivery":"all"}\r\n');
    await connReader.waitFor(1, () => connReader.reply().lines());
    let found = connReader.reply().jsonKeys();
    assert.ok(found.are("command", "delivery", "index", "msg", "topic"), connReader.explain('JSON key order to be "command", "delivery", "index", "msg", "topic"', found));
  });
}

async function start(server) {
  server.startup = 30;
  server.timeout = 5;
  server.idle = 0.4;
  await server.workIn("../../servers");
  await server.launch("go/out/mq $PORT 2");
  await server.waitForPort("tcp");
}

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

  besideTest(file) {
    return path.resolve(this.here, toBuffer(file).toString());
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

  connectTcp() {
    return this.connected(
      net.connect({ host: this.host, port: this.values.PORT, allowHalfOpen: true, noDelay: true }),
    );
  }

  async connected(socket) {
    const connection = new Connection(this, socket, socket);
    await this.waitUntil(() => !socket.connecting, this.timeout);
    return connection;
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

  async send(...texts) {
    this.server.beginStep();
    await this.write(texts.join(""));
  }

  async write(data) {
    let written = false;
    this.writer.write(toBuffer(data), () => (written = true));
    if (!(await this.server.waitUntil(() => written, this.server.timeout))) this.server.late = true;
  }

  release() {
    if (this.end !== "closed") for (const stream of new Set([this.reader, this.writer])) stream.destroy();
    this.end = "closed";
  }

  // Gives up quietly, and leaves it to the assertion to say what is wrong.
  async waitFor(count, find) {
    const done = () => find().pieces.length >= count || this.end !== "open";
    if (!(await this.server.waitUntil(done, this.server.timeout))) this.server.late = true;
  }

  reply() {
    return new Found([this.received.join("")]);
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

  lines() {
    return this.cut((text) => text.indexOf("\n") + 1);
  }

  jsonKeys() {
    return this.flatMap((text) => jsonChildren(text, "{").filter((_, at) => at % 2 === 0)).jsonText();
  }

  // The content of each string, in UTF-8.
  jsonText() {
    return this.flatMap((text) =>
      text.startsWith('"') ? fromUnicode(JSON.parse(toBuffer(text).toString())) : [],
    );
  }
}

function matchAt(regex, text, at) {
  return Object.assign(RegExp(regex, "y"), { lastIndex: at }).exec(text);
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

test("delivery key order json key order", replay);
