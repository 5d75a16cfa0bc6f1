"""Usage: send_file.py PORT FILE. Answers each connection's first request with the file, then closes."""

import socket
import sys

with socket.create_server(("127.0.0.1", int(sys.argv[1]))) as listener:
    while True:
        client, _ = listener.accept()
        with client, open(sys.argv[2], "rb") as reply:
            client.recv(4096)
            client.sendfile(reply)
