"""A server that does what each line tells it to. Usage: puppet.py tcp|unix|udp|tls|stdio [SETUP_CODE]

A line is a Python statement, run with the helpers below. SETUP_CODE runs before it listens.
"""

import os
import socket
import struct
import sys
import threading
import time

TRANSPORT = sys.argv[1]
state = {"os": os, "time": time, "sys": sys, "socket": socket, "threading": threading, "peers": []}


def serve(conn):
    def reset():
        conn.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        conn.close()

    state["peers"].append(conn)
    helpers = {"conn": conn, "say": conn.sendall, "reset": reset}
    exec(state.get("greeting", ""), state, helpers)
    pending = b""
    try:
        while data := conn.recv(65536):
            state["reads"].append(data)
            *lines, pending = (pending + data).split(b"\n")
            for line in lines:
                exec(line.strip(), state, helpers)
        exec(state.get("farewell", ""), state, helpers)
        conn.close()
    except OSError:
        pass


def listen():
    if TRANSPORT == "unix":
        listener = socket.socket(socket.AF_UNIX)
        listener.bind(os.environ["DIR"] + "/socket")
    else:
        # No SO_REUSEADDR: such a server is the hardest to follow on the same port.
        listener = socket.socket(type=socket.SOCK_DGRAM if TRANSPORT == "udp" else socket.SOCK_STREAM)
        listener.bind(("127.0.0.1", int(os.environ["PORT"])))
    if TRANSPORT != "udp":
        listener.listen(1000)
    return listener


def secure(conn):
    import ssl

    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain("cert.pem", "key.pem")
    state.get("tune", id)(context)
    try:
        return context.wrap_socket(conn, server_side=True)
    except OSError:
        return None


state["reads"] = []
exec(sys.argv[2] if len(sys.argv) > 2 else "", state)
if TRANSPORT == "stdio":
    for request in sys.stdin:
        exec(request.strip(), state, {"say": lambda data: os.write(1, data)})
    sys.exit(0)
listener = state["listener"] = listen()
exec(state.get("listening", ""), state)
while TRANSPORT == "udp":
    request, peer = listener.recvfrom(65536)
    exec(request.strip(), state, {"say": lambda data, peer=peer: listener.sendto(data, peer)})
while True:
    client = listener.accept()[0]
    if client := secure(client) if TRANSPORT == "tls" else client:
        threading.Thread(target=serve, args=[client], daemon=True).start()
