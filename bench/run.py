#!/usr/bin/env python3
"""Measures wireprobe against its rivals and prints one Markdown table. Run it on a quiet machine.

Both sides of each ratio are measured in the same run, and it stops if they captured different bytes.
"""

import argparse
import os
import platform
import tempfile
from pathlib import Path

from comparisons import (
    accept,
    api,
    clock,
    diff,
    example,
    fuzz,
    large_reply,
    redis,
    released,
    roundtrip,
    scale,
    varnishtest,
)
from harness import ROOT, Bench

COMPARISONS = {
    module.__name__.removeprefix("comparisons.").replace("_", "-"): module
    for module in (
        clock,
        redis,
        released,
        example,
        api,
        fuzz,
        roundtrip,
        varnishtest,
        diff,
        large_reply,
        scale,
        accept,
    )
}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__,
        epilog="\n".join(f"{name:12} {module.__doc__}" for name, module in COMPARISONS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("names", nargs="*", metavar="NAME", help="the comparisons to run; all by default")
    parser.add_argument(
        "--quick", action="store_true", help="tiny sizes: a test of the bench, not a measurement"
    )
    parser.add_argument("--wireprobe", type=Path, default=ROOT / "build" / "wireprobe", metavar="PATH")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - COMPARISONS.keys():
        parser.error(f"no comparison {', '.join(unknown)}; choose from {', '.join(COMPARISONS)}")
    if not arguments.wireprobe.is_file():
        parser.error(f"{arguments.wireprobe} is not built")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    print(f"{len(os.sched_getaffinity(0))} cores, {platform.machine()}, Linux {platform.release()}\n")
    print("| work | wireprobe | against | ratio | target | met |\n| --- | --- | --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory(prefix="wireprobe-bench-") as folder:
        bench = Bench(arguments.wireprobe.resolve(), Path(folder), arguments.quick)
        for name in arguments.names or COMPARISONS:
            for row in COMPARISONS[name].measure(bench):
                met = "" if bench.quick else "yes" if row.met else "no"
                print(
                    f"| {row.work} | {row.ours} | {row.against} | {row.ratio} | {row.target} | {met} |",
                    flush=True,
                )


if __name__ == "__main__":
    main()
