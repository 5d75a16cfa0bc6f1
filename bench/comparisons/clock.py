"""One long probe on each of eleven servers with timers, against --patient. It takes about three minutes."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

from harness import ROOT, Bench, Command, Row, faster, require_same, seconds_of
from real_servers import DIALECTS, built_server, captured

TARGETS = {
    "redis": 100,
    "memcached": 100,
    "haproxy": 100,
    "mosquitto": 100,
    "nats-server": 100,
    "postgresql": 100,
    "uvicorn": 100,
    "node": 100,
    "dnsmasq": 100,
    "valkey": 50,
    "jvm": 50,
}


def long_probes(bench: Bench) -> Iterator[Row]:
    steps = bench.size(300, 4)
    names = ["redis", "dnsmasq"] if bench.quick else list(TARGETS)
    scripts = [
        bench.script(servers={name: built_server(name)}, probes=[DIALECTS[name].plain_probe(steps)])
        for name in names
    ]
    # Waiting takes no processor, so the patient runs go side by side.
    with ThreadPoolExecutor(len(scripts)) as pool:
        patient = list(
            pool.map(lambda script: bench.run_seconds(script, "--no-confirm", "--patient"), scripts)
        )
    for name, script, theirs in zip(names, scripts, patient, strict=True):
        expected = captured(bench, script, name)
        ours = bench.run_seconds(script, "--no-confirm", tries=bench.size(3, 1))
        require_same(captured(bench, script, name), expected)
        yield faster(f"one probe of {steps} steps on {name}", ours, "`--patient`", theirs, TARGETS[name])


def resp_example(bench: Bench) -> Row:
    run: Command = [
        bench.wireprobe,
        "run",
        ROOT / "examples/resp/probes.yaml",
        "--captures",
        bench.folder / "resp",
    ]
    theirs = seconds_of([*run, "--patient"])
    return faster(
        "Redis against Valkey (`examples/resp`), confirmed", seconds_of(run), "`--patient`", theirs, 5
    )


def measure(bench: Bench) -> Iterator[Row]:
    yield from long_probes(bench)
    if not bench.quick:
        yield resp_example(bench)
