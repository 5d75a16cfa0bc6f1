"""Scripts for servers/puppet.py, and a look at what is left running."""

import os
import shlex
import socket
import sys
import time
from pathlib import Path

from conftest import PYTHON, SERVERS

UNPRIVILEGED = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] if os.geteuid() == 0 else []


def refusing(calls):
    """A prefix for a command, under which these system calls fail."""
    # LeakSanitizer needs ptrace.
    return ["env", "LSAN_OPTIONS=detect_leaks=0", sys.executable, "-S", SERVERS / "refuse.py", calls]


def puppet(setup="", transport="tcp"):
    return f"{PYTHON} {SERVERS / 'puppet.py'} {transport} {shlex.quote(setup)}"


def as_step(step):
    return {"line": step} if isinstance(step, str) else step


def script(*steps, servers=None, probes=1, **settings):
    """Probes with the same steps; a string stands for a `line`."""
    listed = [{"name": f"p{n}", "steps": [as_step(step) for step in steps]} for n in range(probes)]
    return {"servers": servers or {"a": puppet()}, **settings, "probes": listed}


def play(wireprobe, *steps, options=(), env=None, **more):
    wireprobe.write(script(*steps, **more))
    return wireprobe.json("run", "--no-confirm", "-v", *options, env=env)


def outline(result, server="a", probe=0):
    return [(e["step"], e["conn"], bytes.fromhex(e["hex"]), e["end"]) for e in result.entries(server, probe)]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def processes_in(folder):
    """The processes whose working folder this is."""
    found = []
    for link in Path("/proc").glob("[0-9]*/cwd"):
        try:
            if link.readlink() == folder:
                found.append(int(link.parent.name))
        except OSError:
            pass
    return found


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)
