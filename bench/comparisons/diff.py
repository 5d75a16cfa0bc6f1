"""Comparing stored captures, with no server running."""

import json
import shlex
from collections.abc import Iterator

from harness import (
    Bench,
    Command,
    Probe,
    Row,
    execute,
    peak_megabytes,
    require,
    seconds_of,
    transcripts_in,
    under,
    within,
)
from workloads import queue_probes


def broker(highest_qos: int) -> str:
    settings = f"listener %s 127.0.0.1\\nallow_anonymous true\\nlog_dest none\\nmax_qos {highest_qos}\\n"
    return f"printf '{settings}' $PORT > $DIR/conf; exec mosquitto -c $DIR/conf"


def subscription(number: int) -> Probe:
    """With a packet id of its own, so that no two probes have the same bytes."""
    connect = "10 0c 0004 4d515454 04 02 003c 0000"
    return {
        "name": f"probe-{number}",
        "steps": [{"hex": connect}, {"hex": f"82 06 {number + 1:04x} 0001 61 02"}],
    }


def through_tshark(bench: Bench) -> Iterator[Row]:
    """The servers differ on every probe, so all of them are dissected."""
    count = bench.size(10_000, 20)
    servers = {f"broker-{number}": broker(1 + number % 2) for number in range(5)}
    script = bench.script(protocol="mqtt", servers=servers, probes=[subscription(n) for n in range(count)])
    pcap = script.parent / "all.pcapng"
    execute([bench.wireprobe, "run", script, "--reuse", "--no-confirm", "--pcap", pcap])
    findings = json.loads(bench.report(script).read_text())["findings"]
    found = [(finding["subject"], len(finding["probes"])) for finding in findings]
    require(found == [("mqtt.suback.qos", count)], f"the brokers differ otherwise: {found}")

    ours = seconds_of([bench.wireprobe, "diff", "--script", script])
    theirs = seconds_of(
        ["sh", "-c", f"tshark -n -r {shlex.quote(str(pcap))} -T pdml -J mqtt > /dev/null"], [0]
    )
    yield within(
        f"`diff` of {count:,} MQTT probes on five servers", ours, "tshark's PDML of that pcap", theirs, 2
    )


def own_dissectors(bench: Bench) -> Iterator[Row]:
    count = bench.size(10_000, 100)
    script = bench.script(servers=bench.queues, probes=queue_probes(count))
    live = script.parent / "live.json"
    execute([bench.wireprobe, "run", script, "--reuse", "--no-confirm", "--json", live])
    require(bench.captured(script) == transcripts_in(live), "diff does not read back what run captured")

    diff: Command = [bench.wireprobe, "diff", "--script", script]
    yield under(
        f"`diff` of {count:,} probes on five servers", min(seconds_of(diff) for _ in range(3)), 2, "s"
    )
    yield under("the same, peak memory", peak_megabytes(diff), 500, "MB")


def measure(bench: Bench) -> Iterator[Row]:
    yield from own_dissectors(bench)
    yield from through_tshark(bench)
