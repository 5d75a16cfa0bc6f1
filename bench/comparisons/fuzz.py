"""Fuzzing the example's five servers, shrinking and confirming included, against the baseline's pace."""

from collections.abc import Iterator

from harness import Bench, Command, Row, peak_megabytes, require_same, seconds_of, within
from workloads import queue_line, queue_probes


def measure(bench: Bench) -> Iterator[Row]:
    [probe] = queue_probes(1)
    probe["steps"].append({"line": queue_line("unsubscribe", "t0")})
    script = bench.script(servers=bench.queues, probes=[probe])
    seconds_a_case, expected = bench.baseline(bench.queues, [probe])
    bench.run_seconds(script, "--reuse", "--no-confirm")
    require_same(bench.captured(script), expected)

    def fuzz(cases: int) -> Command:
        found = script.parent / "found.yaml"
        return [bench.wireprobe, "fuzz", script, "--seed", 1, "--cases", cases, "-o", found, "--force"]

    cases = bench.size(15_000, 100)
    pace = cases / seconds_of(fuzz(cases))
    ratio = pace * seconds_a_case
    yield Row(
        f"`fuzz`, {cases:,} cases on five servers",
        f"{pace:.0f} cases/s",
        f"baseline (on the three-step seed probe): {1 / seconds_a_case:.2f} cases/s",
        f"{ratio:.0f}× as fast",
        "at least 500×",
        ratio >= 500,
    )
    many, few = peak_megabytes(fuzz(cases)), peak_megabytes(fuzz(cases // 10))
    yield within("the same, peak memory", many, "a tenth of the cases", few, 1.5, "MB")
