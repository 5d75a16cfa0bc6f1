"""The message queue on asyncio. Usage: mq.py PORT CACHE_SIZE"""

import asyncio
import json
import sys
from collections import defaultdict, deque

Client = asyncio.StreamWriter
Message = dict[str, object]

TYPES = {"command": str, "topic": str, "msg": str, "delivery": str, "last_seen": int, "cache": bool}
REQUIRED = {"subscribe": {"topic"}, "unsubscribe": {"topic"}, "send": {"topic", "msg", "delivery"}}
OPTIONAL = {"subscribe": {"last_seen", "cache"}, "send": {"cache"}}


class Topic:
    def __init__(self) -> None:
        self.subscribers: list[Client] = []
        self.cache: deque[tuple[int, Message]] = deque(maxlen=int(sys.argv[2]))
        self.next_index = 0

    def subscribe(self, client: Client, last_seen: int, replay: bool) -> None:
        if client not in self.subscribers:
            self.subscribers.append(client)
        for index, message in list(self.cache):
            if replay and index > last_seen:
                write(client, message)
                if message["delivery"] == "one":
                    self.cache.remove((index, message))

    def send(self, request: Message) -> None:
        index = self.next_index
        self.next_index += 1
        message = {**request, "index": index}
        receivers = self.subscribers
        taken = request["delivery"] == "one" and receivers
        if taken:
            receivers = [receivers[index % len(receivers)]]
        for receiver in receivers:
            write(receiver, message)
        if request.get("cache", True) and not taken:
            self.cache.append((index, message))


topics: defaultdict[str, Topic] = defaultdict(Topic)


def write(client: Client, message: Message) -> None:
    client.write(json.dumps(message, ensure_ascii=False).encode() + b"\r\n")


def is_valid(request: object) -> bool:
    if not isinstance(request, dict):
        return False
    if any(type(value) is not TYPES.get(key) for key, value in request.items()):
        return False
    command = request.get("command")
    if command not in REQUIRED:
        return False
    keys = request.keys() - {"command"} - OPTIONAL.get(command, set())
    return keys == REQUIRED[command] and request.get("delivery", "all") in ("all", "one")


def handle(client: Client, line: bytes) -> str | None:
    """Carries out one request. Returns the reason if it fails."""
    try:
        request = json.loads(line.decode())
    except UnicodeDecodeError:
        return "Could not decode input as UTF-8"
    except (ValueError, RecursionError):
        return "Could not parse json"
    if not is_valid(request):
        return "Malformed json message"
    topic = topics[request["topic"]]
    try:
        if request["command"] == "subscribe":
            topic.subscribe(client, request.get("last_seen", -1), request.get("cache", True))
        elif request["command"] == "unsubscribe":
            topic.subscribers.remove(client)
        else:
            topic.send(request)
    except Exception:
        return "Internal exception"
    return None


async def serve(reader: asyncio.StreamReader, client: Client) -> None:
    try:
        async for raw in reader:
            line = raw.removesuffix(b"\n").removesuffix(b"\r")
            if not line:
                continue
            reason = handle(client, line)
            write(client, {"success": False, "reason": reason} if reason else {"success": True})
            if line == b"quit":
                break
    finally:
        for topic in topics.values():
            if client in topic.subscribers:
                topic.subscribers.remove(client)
        client.close()


async def main() -> None:
    server = await asyncio.start_server(serve, "127.0.0.1", int(sys.argv[1]), limit=sys.maxsize)
    await server.serve_forever()


asyncio.run(main())
