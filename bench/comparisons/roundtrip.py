"""Three JSON codecs, against a loop that starts an encoder and a decoder for each check."""

import itertools
import json
import shlex
import subprocess
import sys
import time
from collections.abc import Iterator
from decimal import Decimal

from harness import Bench, Row, faster, require, seconds_of


def python_codec(style: str) -> str:
    program = f"import json, sys; json.dump(json.load(sys.stdin), sys.stdout, {style})"
    return shlex.join([sys.executable, "-c", program])


# Each command serves as both encoder and decoder. Only two of them ever write the same wire text.
CODECS = {
    "compact": python_codec("separators=(',', ':')"),
    "indented": python_codec("indent=2"),
    "node": shlex.join(["node", "-p", "JSON.stringify(JSON.parse(fs.readFileSync(0)))"]) + " | tr -d '\\n'",
}


def convert(codec: str, text: str) -> str:
    return subprocess.run(
        CODECS[codec], shell=True, input=text, capture_output=True, text=True, check=True
    ).stdout


def plain_check(value: str, encoder: str, decoder: str) -> str:
    decoded = convert(decoder, convert(encoder, value))
    same = json.loads(decoded, parse_float=Decimal) == json.loads(value, parse_float=Decimal)
    return "ok" if same else "changed"


def measure(bench: Bench) -> Iterator[Row]:
    values = {
        f"case-{n}": json.dumps({"id": 2**53 - 3 + n, "tags": ["a", n]}) for n in range(bench.size(20, 2))
    }
    script = bench.script(
        codecs={name: {"encode": command, "decode": command} for name, command in CODECS.items()},
        cases=[{"name": name, "value": value} for name, value in values.items()],
    )
    report = script.parent / "report.json"
    ours = seconds_of([bench.wireprobe, "roundtrip", script, "--json", report])

    start = time.perf_counter()
    checks = itertools.product(values, CODECS, CODECS)
    expected = {(case, *pair): plain_check(values[case], *pair) for case, *pair in checks}
    theirs = time.perf_counter() - start

    listed = json.loads(report.read_text())["checks"]
    results = {(check["case"], check["encoder"], check["decoder"]): check["result"] for check in listed}
    require(results == expected, "roundtrip and the plain loop disagree")
    yield faster(f"`roundtrip`, {len(expected)} checks on three codecs", ours, "a plain loop", theirs, 2)
