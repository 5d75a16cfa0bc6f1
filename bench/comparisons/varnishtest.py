"""An echo server, against varnishtest in its best form: one file, told each length, the server already up."""

from collections.abc import Iterator

from harness import Bench, Probe, Row, execute, faster, require, seconds_of
from workloads import echo_probes, listening, require_echoed

TRIES = 5


def test_case(probes: list[Probe], port: int) -> str:
    lines = ['varnishtest "echo"']
    for probe in probes:
        lines.append(f"client c1 -connect 127.0.0.1:{port} {{")
        for step in probe["steps"]:
            lines += [f'  send "{step["line"]}\\r\\n"', f"  recv {len(step['line']) + 2}"]
        lines.append("} -run")
    return "\n".join(lines) + "\n"


def measure(bench: Bench) -> Iterator[Row]:
    probes = echo_probes(bench.size(2000, 50))
    script = bench.script(servers={"echo": bench.echo}, probes=probes)
    first = bench.run_seconds(script, "--reuse", tries=TRIES)
    again = min(seconds_of([bench.wireprobe, "run", script, "--reuse"]) for _ in range(TRIES))
    require_echoed(bench.captured(script), probes, "echo")

    case = script.parent / "echo.vtc"
    with listening(bench.echo) as port:
        case.write_text(test_case(probes, port))
        command = ["varnishtest", "-b", "16M", str(case)]
        theirs = min(seconds_of(command, statuses=[0]) for _ in range(TRIES))
        log = execute([command[0], "-v", *command[1:]], statuses=[0]).stdout
    replies = {line.partition("recv|")[2] for line in log.splitlines()}
    sent = {step["line"] + "\\r" for probe in probes for step in probe["steps"]}
    require(sent <= replies, "varnishtest did not receive the same bytes")

    work = f"{len(probes):,} two-step probes on an echo server, `--reuse`"
    yield faster(f"{work}, writing all captures", first, "varnishtest", theirs, 2)
    yield faster("the same, with the captures unchanged", again, "varnishtest", theirs, 2)
