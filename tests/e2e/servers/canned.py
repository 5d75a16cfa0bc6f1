"""A server whose answers are given on the command line: canned.py TRANSPORT ANSWERS [OPTION...]

ANSWERS is a JSON object. Its keys are the first words of request lines, or "(connect)" and "(eof)"; each
value is a list of texts to send and of [VERB, ARGUMENT...] to do. Texts are Latin-1, and in them <<NAME>>
stands for one of the values in Peer.value().
"""

import gzip
import json
import os
import random
import re
import socket
import struct
import sys
import threading
import time
import zlib

transport, answers, options = sys.argv[1], json.loads(sys.argv[2]), sys.argv[3:]
port, folder = int(os.environ["PORT"]), os.environ["DIR"]
token = os.urandom(8).hex()
peers = []


class Peer:
    def __init__(self, write, connection=None):
        self.write, self.connection, self.rest, self.reads, self.open = write, connection, "", 0, True
        self.heard = []

    def value(self, name):
        if name.startswith("time "):
            _, ahead, layout = name.split(" ", 2)
            return time.strftime(layout, time.gmtime(time.time() + int(ahead)))
        if name.startswith("shuffled "):
            items = name.split()[1:]
            return ",".join(random.sample(items, len(items)))
        if name.startswith("random "):
            return str(random.getrandbits(int(name[7:])))
        if name.startswith("file "):
            with open(os.path.join(folder, name[5:]), encoding="latin-1") as file:
                return file.read()
        return {
            "rest": self.rest,
            "size": str(len(self.rest)),
            "reads": str(self.reads),
            "token": token,
            "heard": " ".join(self.heard),
            "digest": str(zlib.crc32(" ".join(self.heard).replace(str(port), "").encode())),
            "is token": str(self.rest == token),
            "is secret": str(self.rest == os.environ.get("PASSWORD")),
            "clock": str(time.time_ns() // 1000),
        }.get(name, os.environ.get(name, ""))

    def answer(self, line):
        self.heard.append(line.replace(token, "TOKEN"))
        word, _, self.rest = line.partition(" ")
        for action in answers.get(word, []):
            verb, *arguments = ["say", action] if isinstance(action, str) else action
            getattr(self, verb)(*arguments)
        self.reads = 0

    def filled(self, text):
        return re.sub("<<(.*?)>>", lambda name: self.value(name[1]), text).encode("latin-1")

    def say(self, text, times=1):
        self.write(self.filled(text) * times)

    def http(self, body, *headers):
        """Compresses and chunks the body as the headers say."""
        body, head = self.filled(body), self.filled("".join(f"{each}\r\n" for each in headers))
        if b"gzip" in head:
            body = gzip.compress(body, 1 if "fast" in options else 9, mtime=0)
        if b"chunked" in head:
            body = b"".join(b"%x\r\n%b\r\n" % (len(chunk), chunk) for chunk in (body[:5], body[5:], b""))
        else:
            head += b"Content-Length: %d\r\n" % len(body)
        self.write(b"HTTP/1.1 200 OK\r\n" + head + b"\r\n" + body)

    def starttls(self):
        import ssl

        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(options[0])
        context.set_alpn_protocols(["canned"])
        self.connection = context.wrap_socket(self.connection, server_side=True)
        self.write, self.read = self.connection.sendall, self.connection.recv
        self.heard.append(f"(alpn {self.connection.selected_alpn_protocol()})")

    def tell_others(self, text):
        for peer in peers:
            if peer is not self and peer.open:
                peer.say(text)

    def sleep(self, seconds):
        time.sleep(seconds)

    def exit(self, status):
        os._exit(status)

    def drop(self):
        self.open = False
        self.connection.close()

    def close(self):
        if transport == "tls":
            self.connection.unwrap()
        self.drop()

    def reset(self):
        self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        self.drop()

    def serve(self, read):
        peers.append(self)
        pending, self.read = b"", read
        try:
            if transport == "tls":
                self.starttls()
            self.answer("(connect)")
            while self.open and (data := self.read(1 << 20)):
                self.reads += 1
                *lines, pending = (pending + data).split(b"\n")
                for line in lines:
                    self.answer(line.decode("latin-1").removesuffix("\r"))
            self.answer("(eof)")
            if self.connection:
                self.connection.close()
        except OSError:
            pass
        self.open = False


def serve_stream(connection):
    with connection:
        Peer(connection.sendall, connection).serve(connection.recv)


if transport == "stdio":
    Peer(lambda data: os.write(1, data)).serve(lambda size: os.read(0, size))
    sys.exit()
if transport == "udp":
    listener = socket.socket(type=socket.SOCK_DGRAM)
    listener.bind(("127.0.0.1", port))
    while True:
        request, sender = listener.recvfrom(65536)
        Peer(lambda data, sender=sender: listener.sendto(data, sender)).answer(request.decode().strip())

if transport == "unix":
    listener = socket.create_server(f"{folder}/socket", family=socket.AF_UNIX)
else:
    listener = socket.create_server(("127.0.0.1", port))
if "daemon" in options:
    if os.fork():
        os._exit(0)
    os.setsid()
if "slow" in options:
    # Like a forwarder, it accepts before it can serve.
    listener.settimeout(0.5)
    try:
        listener.accept()[0].close()
    except TimeoutError:
        listener.settimeout(None)
    print("now SERVING", flush=True)
while True:
    threading.Thread(target=serve_stream, args=(listener.accept()[0],), daemon=True).start()
