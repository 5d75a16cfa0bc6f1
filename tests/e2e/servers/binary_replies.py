"""binary_replies.py HEX...: answers each read with the next argument. PORT and ECHO are filled in."""

import os
import socket
import sys

port = os.environ["PORT"]
with socket.create_server(("127.0.0.1", int(port))) as listener:
    while True:
        with listener.accept()[0] as client:
            replies = sys.argv[1:]
            while request := client.recv(65536):
                reply = replies.pop(0) if replies else ""
                client.sendall(
                    bytes.fromhex(reply.replace("PORT", port.encode().hex()).replace("ECHO", request.hex()))
                )
