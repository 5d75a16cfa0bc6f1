"""`fuzz`, on servers with known faults and with none."""

import json
import signal
import subprocess

import pytest
import yaml
from conftest import BINARY, PYTHON, ROOT, SERVERS
from puppets import processes_in, wait_until

PUT = '{"op":"put","name":"k","size":1,"secret":true}'
GET = '{"op":"get","name":"k"}'


def store(*quirks, transport="tcp"):
    return {
        "run": f"{PYTHON} {SERVERS / 'fuzz_target.py'} {transport} {' '.join(quirks)}",
        "transport": transport,
    }


def write_seed(wireprobe, servers, lines=(PUT, GET), **more):
    wireprobe.write(
        {
            "servers": servers,
            **more,
            "probes": [{"name": "seed", "steps": [{"line": line} for line in lines]}],
        }
    )


def fuzz(wireprobe, cases, *options):
    result = wireprobe.json("fuzz", "--cases", cases, "-o", "found.yaml", "--force", *options)
    assert result.report["trouble"] == [], result.text
    return result


def found_steps(wireprobe):
    return [
        probe["steps"] for probe in yaml.safe_load((wireprobe.folder / "found.yaml").read_text())["probes"]
    ]


def groups_of(result, kind):
    return [
        set(group) for each in result.report["findings"] if each["kind"] == kind for group in each["groups"]
    ]


def test_a_finding_is_shrunk_and_run_replays_it(wireprobe):
    write_seed(wireprobe, {"strict": store(), "lax": store("fractions")}, reference="strict")
    result = fuzz(wireprobe, 320)
    assert (result.status, result.kinds) == (1, ["reply"]) and "lax accepts what strict refuses" in result.out
    text = (wireprobe.folder / "found.yaml").read_text()
    assert found_steps(wireprobe) == [[{"line": '{"op":"put","name":"k","size":2.5}'}]]
    assert "name: put-size-fraction" in text
    assert wireprobe.json("run", "found.yaml").report["findings"] == result.report["findings"]
    fuzz(wireprobe, 320)
    assert (wireprobe.folder / "found.yaml").read_text() == text


@pytest.mark.parametrize(
    ("quirk", "kind"), [("crash", "crash"), ("cut-crlf", "split"), ("unknown-keys", "ignored-key")]
)
def test_a_fault_that_all_servers_share(wireprobe, quirk, kind):
    write_seed(wireprobe, {"a": store(quirk), "b": store(quirk)})
    result = fuzz(wireprobe, 300)
    assert set(result.kinds) == {kind} and groups_of(result, kind)[0] == {"a", "b"}, result.text


def test_what_is_accepted_is_not_reported_again(wireprobe):
    write_seed(wireprobe, {"a": store(), "b": store("unknown-keys")}, [GET])
    assert fuzz(wireprobe, 100).kinds == ["reply"]
    wireprobe("run", "found.yaml")
    assert wireprobe("accept", "--all", "--script", "found.yaml", "--why", "b is lax").status == 0
    again = fuzz(wireprobe, 100, "--seed", 2)
    assert (again.status, again.kinds) == (0, []) and "accepted.yaml holds" in again.out


def test_a_key_that_only_the_source_mentions(wireprobe):
    servers = {"a": store("expiry"), "b": store("expiry", "negative-ttl")}
    write_seed(wireprobe, servers, ['{"op":"put","name":"k","size":1}'])
    assert fuzz(wireprobe, 600).kinds == ["reply"]
    [[step]] = found_steps(wireprobe)
    assert json.loads(step["line"])["ttl"] < 0


def test_a_wait_finds_an_idle_timeout(wireprobe):
    write_seed(wireprobe, {"a": store(), "b": store("impatient")}, [GET])
    assert fuzz(wireprobe, 100).kinds == ["disconnect"]
    assert [steps[-1] for steps in found_steps(wireprobe)] == [{"wait": "120s"}]


def test_in_keeps_to_the_chosen_field(wireprobe):
    write_seed(wireprobe, {"a": store(), "b": store("fractions", "unknown-keys", "cut-crlf")})
    assert fuzz(wireprobe, 60, "--in", ".size").kinds == ["reply"]
    assert found_steps(wireprobe) == [[{"line": PUT.replace("1", "2.5")}]]
    wrong = wireprobe("fuzz", "--in", "body*")
    assert wrong.status == 2 and "matches no field" in wrong.err and ".size" in wrong.err


def test_a_key_that_is_refused_only_at_the_half_close_is_not_ignored(wireprobe):
    probe = {"name": "seed", "steps": [{"send": PUT}, {"shutdown": "main"}]}
    wireprobe.write({"servers": {"a": store("last-line")}, "probes": [probe]})
    assert fuzz(wireprobe, 300).kinds == []


def test_noise_and_leftover_state_make_no_finding(wireprobe):
    write_seed(wireprobe, {"a": store("noise"), "b": store("noise", "wears-out")})
    result = fuzz(wireprobe, 600)
    assert (result.status, result.kinds) == (0, []), result.text


@pytest.mark.parametrize("transport", ["unix", "udp"])
def test_other_transports(wireprobe, transport):
    servers = {"a": store(transport=transport), "b": store("unknown-keys", transport=transport)}
    write_seed(wireprobe, servers, [GET], idle="100ms")
    assert {"b"} in groups_of(fuzz(wireprobe, 100), "reply")


def test_a_running_server_needs_permission(wireprobe):
    write_seed(wireprobe, {"live": {"address": "127.0.0.1:9"}})
    result = wireprobe("fuzz", "-o", "found.yaml")
    assert result.status == 2 and "--allow-running" in result.err


def test_a_search_with_no_time_to_show_anything_is_trouble(wireprobe):
    write_seed(wireprobe, {"a": {"run": "sleep 5; " + store()["run"]}})
    result = wireprobe("fuzz", "--patient", "--time", "200ms")
    assert result.status == 2 and "--time was over" in result.text


def test_ctrl_c_keeps_what_was_found(wireprobe):
    write_seed(wireprobe, {"a": store(), "b": store("unknown-keys")})
    with subprocess.Popen(
        [BINARY, "fuzz", "--time", "10m", "-o", "found.yaml"], cwd=wireprobe.folder
    ) as search:
        try:
            wait_until((wireprobe.folder / "found.yaml").exists)
        finally:
            search.send_signal(signal.SIGINT)
    assert processes_in(wireprobe.folder) == []
    assert wireprobe("run", "found.yaml").status == 1


@pytest.mark.slow
def test_nine_faults_in_a_protocol_of_its_own(wireprobe):
    result = fuzz(wireprobe, 1500, SERVERS / "faulty_store.yaml")
    alone = [group for each in result.report["findings"] for group in each["groups"] if len(group) == 1]
    assert {name for [name] in alone} == set(result.report["servers"]) - {"correct"}
    assert len(result.kinds) <= 14


@pytest.mark.slow
def test_one_probe_leads_to_seven_of_the_examples_differences(wireprobe):
    lines = [
        '{"command":"subscribe","topic":"t"}',
        '{"command":"send","topic":"t","msg":"hi","delivery":"all"}',
        '{"command":"unsubscribe","topic":"t"}',
    ]
    write_seed(wireprobe, str(ROOT / "servers" / "servers.yaml"), lines)
    found = {each["id"] for each in fuzz(wireprobe, 1500).report["findings"]}
    known = wireprobe.json("diff", "--script", ROOT / "probes.yaml").report["findings"]
    assert {each["id"] for each in known if each["id"] not in found} == {known[0]["id"]} and known[0][
        "kind"
    ] == "hang"


@pytest.mark.slow
def test_lighttpd_minds_a_cut_in_the_spare_line(wireprobe):
    others = [f"--skip={name}" for name in ("haproxy", "node", "python", "go")]
    result = fuzz(wireprobe, 300, ROOT / "examples/http/probes.yaml", "--only", "blank-line-uncut", *others)
    assert {"lighttpd"} in groups_of(result, "split"), result.text


def test_lengths_stay_right_in_a_protocol_of_wiresharks(wireprobe):
    servers = {"a": store("mqtt"), "b": store("mqtt", "short-ids")}
    connect = {"hex": "10 0e 0004 4d515454 04 02 003c 0002 7030"}
    wireprobe.write(
        {"servers": servers, "protocol": "mqtt", "probes": [{"name": "seed", "steps": [connect]}]}
    )
    result = fuzz(wireprobe, 40, "--in", "mqtt.clientid")
    assert len(result.kinds) == 1, result.text
    [entry] = wireprobe.json("run", "-v", "found.yaml").entries("b", 0)
    assert entry["hex"] == "20020002"
    [[step]] = found_steps(wireprobe)
    sent = bytes.fromhex(step["hex"])
    assert (len(sent), sent[1], sent[13]) == (38, 36, 24)
