"""Two Redis servers, whose timers never stop, against the baseline."""

from collections.abc import Iterator

from harness import Bench, Row, faster, require_same
from workloads import two_steps

REDIS = "redis-server --bind 127.0.0.1 --port $PORT --dir $DIR --save '' --appendonly no"


def measure(bench: Bench) -> Iterator[Row]:
    servers = {"one": REDIS, "two": REDIS}
    probes = [two_steps(n, f"SET key{n} {n}", f"INCR key{n}") for n in range(bench.size(200, 4))]
    script = bench.script(servers=servers, probes=probes)
    label, baseline, expected = bench.baseline_total(servers, probes)
    for mode, options in [("fresh for each probe", []), ("`--reuse`", ["--reuse"])]:
        ours = bench.run_seconds(script, *options)
        require_same(bench.captured(script), expected)
        yield faster(f"{len(probes)} two-step probes on two Redis servers, {mode}", ours, label, baseline, 40)
