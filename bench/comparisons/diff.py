"""Comparing stored captures, with no server running."""

from collections.abc import Iterator

from harness import Bench, Command, Row, execute, peak_megabytes, require, seconds_of, transcripts_in, under
from workloads import queue_probes


def measure(bench: Bench) -> Iterator[Row]:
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
