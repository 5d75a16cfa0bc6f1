"""Two-step probes on the example's five servers, against the baseline and against merely starting them."""

import os
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

from harness import Bench, Row, faster, peak_megabytes, require_same, under, within
from workloads import listening, queue_probes


def start_and_stop(command: str) -> None:
    with listening(command):
        pass


def seconds_to_start(commands: list[str]) -> float:
    start = time.perf_counter()
    with ThreadPoolExecutor(len(os.sched_getaffinity(0)) + 1) as pool:
        list(pool.map(start_and_stop, commands))
    return time.perf_counter() - start


def measure(bench: Bench) -> Iterator[Row]:
    probes = queue_probes(bench.size(200, 4))
    script = bench.script(servers=bench.queues, probes=probes)
    work = f"{len(probes)} two-step probes on five servers"
    label, baseline, expected = bench.baseline_total(bench.queues, probes)

    fresh = bench.run_seconds(script)
    from_fresh = bench.captured(script)
    require_same(from_fresh, expected)
    yield faster(f"{work}, fresh for each probe", fresh, label, baseline, 20)
    starting = seconds_to_start(list(bench.queues.values()) * len(probes))
    yield within("the same", fresh, "only starting and stopping them, on all cores", starting, 1.25)
    yield under("the same, peak memory", peak_megabytes([bench.wireprobe, "run", script]), 100, "MB")

    reused = bench.run_seconds(script, "--reuse", "--no-confirm", tries=3)
    require_same(bench.captured(script), from_fresh)
    yield faster(f"{work}, `--reuse --no-confirm`", reused, label, baseline, 500)
