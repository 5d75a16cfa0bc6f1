"""Runs a command under a seccomp filter that refuses some calls, as a container does.

Usage: refuse.py CALL[,CALL...] COMMAND...
"""

import ctypes
import errno
import os
import struct
import sys

NUMBERS = {"ptrace": 101, "seccomp": 317, "pidfd_getfd": 438}  # x86-64
LOAD_NUMBER, JUMP_IF_EQUAL, RETURN = 0x20, 0x15, 0x06
FAIL, ALLOW = 0x0005_0000 | errno.EPERM, 0x7FFF_0000
SET_SECCOMP, NO_NEW_PRIVS, FILTER = 22, 38, 2

code = [(LOAD_NUMBER, 0, 0, 0)]
for name in sys.argv[1].split(","):
    code += [(JUMP_IF_EQUAL, 0, 1, NUMBERS[name]), (RETURN, 0, 0, FAIL)]
code.append((RETURN, 0, 0, ALLOW))
instructions = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *one) for one in code))
program = struct.pack("HP", len(code), ctypes.addressof(instructions))
prctl = ctypes.CDLL(None).prctl
assert prctl(NO_NEW_PRIVS, 1, 0, 0, 0) == 0 and prctl(SET_SECCOMP, FILTER, program, 0, 0) == 0
os.execvp(sys.argv[2], sys.argv[2:])
