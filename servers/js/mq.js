// The message queue on Node's net and readline. Usage: node mq.js PORT CACHE_SIZE
const net = require("node:net");
const readline = require("node:readline");

const [port, cacheSize] = process.argv.slice(2).map(Number);

const TYPES = {
  command: "string",
  topic: "string",
  msg: "string",
  delivery: "string",
  last_seen: "number",
  cache: "boolean",
};
const COMMANDS = new Map([
  ["subscribe", { required: ["command", "topic"], optional: ["last_seen", "cache"], run: subscribe }],
  ["unsubscribe", { required: ["command", "topic"], optional: [], run: unsubscribe }],
  ["send", { required: ["command", "topic", "msg", "delivery"], optional: ["cache"], run: send }],
]);

const topics = new Map();

function topicNamed(name) {
  if (!topics.has(name)) topics.set(name, { subscribers: new Set(), cache: [], nextIndex: 0 });
  return topics.get(name);
}

function write(client, message) {
  client.write(JSON.stringify(message) + "\r\n");
}

function subscribe(topic, client, { last_seen = -1, cache = true }) {
  topic.subscribers.add(client);
  if (!cache) return;
  const missed = topic.cache.filter((message) => message.index > last_seen);
  for (const message of missed) write(client, message);
  topic.cache = topic.cache.filter((message) => message.delivery === "all" || !missed.includes(message));
}

function unsubscribe(topic, client) {
  topic.subscribers.delete(client);
}

function send(topic, _client, request) {
  const message = { ...request, index: topic.nextIndex++ };
  let receivers = [...topic.subscribers];
  const taken = request.delivery === "one" && receivers.length > 0;
  if (taken) receivers = [receivers[message.index % receivers.length]];
  for (const receiver of receivers) write(receiver, message);
  if (request.cache !== false && !taken) topic.cache.push(message);
  if (topic.cache.length > cacheSize) topic.cache.shift();
}

function isValid(request, { required, optional }) {
  const allowed = [...required, ...optional];
  return (
    required.every((key) => key in request) &&
    Object.entries(request).every(([key, value]) => allowed.includes(key) && typeof value === TYPES[key]) &&
    ["all", "one", undefined].includes(request.delivery)
  );
}

// Carries out one request. Returns the reason if it fails.
function handle(client, line) {
  let request;
  try {
    request = JSON.parse(line);
  } catch {
    return "Could not parse json";
  }
  const command = COMMANDS.get(request?.command);
  if (!command || !isValid(request, command)) return "Malformed json message";
  try {
    command.run(topicNamed(request.topic), client, request);
  } catch {
    return "Internal exception";
  }
}

async function serve(client) {
  try {
    for await (const line of readline.createInterface({ input: client, crlfDelay: Infinity })) {
      if (!line || line === "quit") break;
      const reason = handle(client, line);
      write(client, reason ? { success: false, reason } : { success: true });
    }
  } finally {
    for (const topic of topics.values()) unsubscribe(topic, client);
    client.destroySoon();
  }
}

net
  .createServer({ allowHalfOpen: true, noDelay: true }, (client) => {
    const drop = () => client.destroy();
    client.on("error", drop);
    serve(client).catch(drop);
  })
  .listen(port, "127.0.0.1");
