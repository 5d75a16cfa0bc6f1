"""Prints SCRAM's client-final-message (RFC 5802). Its input is all that PostgreSQL has said so far."""

import base64
import hashlib
import hmac
import os
import re
import sys

challenge = re.search(rb"r=(wireprobe[^,]+),s=([^,]+),i=(\d+)", sys.stdin.buffer.read())
if challenge is None:
    sys.exit("the server has sent no SCRAM challenge")
nonce, salt, rounds = challenge.groups()

salted = hashlib.pbkdf2_hmac("sha256", os.environb[b"PGPASSWORD"], base64.b64decode(salt), int(rounds))
key = hmac.digest(salted, b"Client Key", "sha256")
answer = b"c=biws,r=" + nonce
signed = b",".join([b"n=,r=wireprobe", challenge[0], answer])
signature = hmac.digest(hashlib.sha256(key).digest(), signed, "sha256")
proof = bytes(a ^ b for a, b in zip(key, signature, strict=True))
sys.stdout.buffer.write(answer + b",p=" + base64.b64encode(proof))
