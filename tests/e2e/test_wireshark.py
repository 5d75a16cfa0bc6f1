"""Binary protocols: through Wireshark's dissectors, without them, and as pcapng."""

import os
import shlex
import shutil
import subprocess

import pytest
from conftest import PYTHON, ROOT, SERVERS

CONNECT = "10 0c 0004 4d515454 04 02 003c 0000"
ACCEPTED = "20 02 00 00"


def publish(topic, payload):
    body = len(topic).to_bytes(2, "big") + topic + payload
    return (bytes([0x30, len(body)]) + body).hex()


def write(wireprobe, a, b, steps=({"hex": CONNECT},), **settings):
    servers = {
        name: f"{PYTHON} {SERVERS / 'binary_replies.py'} {shlex.quote(reply)}"
        for name, reply in {"a": a, "b": b}.items()
    }
    wireprobe.write({"servers": servers, **settings, "probes": [{"name": "p", "steps": list(steps)}]})


def compare(wireprobe, a, b, protocol="mqtt", **settings):
    write(wireprobe, a, b, protocol=protocol, **settings)
    return wireprobe.json("run", "--no-confirm")


def named(result):
    return [(finding["kind"], finding["subject"]) for finding in result.report["findings"]]


def tshark(pcap, *fields, only):
    command = ["tshark", "-n", "-r", pcap, "-Y", only, "-T", "fields", *(f"-e{field}" for field in fields)]
    return [line.split("\t") for line in subprocess.check_output(command, text=True).splitlines()]


def fake_tshark(wireprobe, script):
    path = wireprobe.write(f"#!/bin/sh\n{script}\n", "bin/tshark")
    path.chmod(0o755)
    return {"PATH": f"{path.parent}:{os.environ['PATH']}"}


def test_a_finding_has_wiresharks_name_and_labels(wireprobe):
    result = compare(wireprobe, ACCEPTED, "20 02 01 02")
    assert sorted(named(result)) == [("error-code", "mqtt.conack.val"), ("value", "mqtt.conack.flags.sp")]
    assert "identifier rejected (2)" in result.out and "Connection Accepted (0)" in result.out


def test_a_length_is_no_second_finding(wireprobe):
    result = compare(wireprobe, ACCEPTED + publish(b"a", b"hello"), ACCEPTED + publish(b"a/b/c", b"hello"))
    assert named(result) == [("value", "mqtt.topic")]


def test_an_extra_message_is_one_finding_and_hides_nothing(wireprobe):
    result = compare(wireprobe, ACCEPTED + publish(b"t", b"one"), ACCEPTED + "d000" + publish(b"t", b"two"))
    assert sorted(result.kinds) == ["reply", "value"]


def test_an_extra_message_has_no_part_in_the_order_of_the_others(wireprobe):
    one, two = publish(b"t", b"one"), publish(b"t", b"two")
    assert compare(wireprobe, "d000" + one + two, two + one).kinds == ["reply", "message-order"]
    unordered = [{"unordered": "Publish Message"}]
    assert compare(wireprobe, "d000" + one + two, two + one, ignore=unordered).kinds == ["reply"]


def test_ignoring_a_field_hides_no_other_bit_of_its_byte(wireprobe):
    ignore = [{"field": "mqtt.retain"}]
    assert compare(wireprobe, "30 03 0001 74", "31 03 0001 74", ignore=ignore).status == 0
    assert named(compare(wireprobe, "30 03 0001 74", "39 03 0001 74", ignore=ignore)) == [
        ("value", "mqtt.dupflag")
    ]


def test_bytes_that_no_field_covers_are_compared(wireprobe):
    assert compare(wireprobe, ACCEPTED + "30 7f 01", ACCEPTED + "30 7f 02").kinds == ["bytes"]


def test_fields_after_a_masked_port_are_read(wireprobe):
    result = compare(wireprobe, "32 09 0005 PORT 0001", "32 09 0005 PORT 0002")
    assert named(result) == [("value", "mqtt.msgid")]


def test_a_field_can_be_expected_and_saved(wireprobe):
    first = {
        "hex": CONNECT,
        "expect": {"fields": {"mqtt.conack.val": 0}},
        "save": {"TOPIC": {"field": "mqtt.topic"}},
    }
    steps = [first, {"send": [{"hex": "30 04 0002"}, {"send": "${TOPIC}"}], "expect": ""}]
    result = compare(
        wireprobe, ACCEPTED + publish(b"ab", b""), "20 02 00 05" + publish(b"ab", b""), steps=steps
    )
    assert "expectation" in result.kinds
    assert [entries[0].get("unmet") for entries in (result.entries("a"), result.entries("b"))] == [
        None,
        ["field mqtt.conack.val"],
    ]
    assert b"\x30\x04\x00\x02ab".hex() in result.entries("a")[1].values()


def test_the_report_says_which_protocol_to_add(wireprobe):
    write(wireprobe, ACCEPTED, "20 02 00 01")
    result = wireprobe("run", "--no-confirm")
    assert result.status == 1 and "`protocol: mqtt`" in result.out


def test_an_unknown_protocol_is_trouble(wireprobe):
    write(wireprobe, ACCEPTED, ACCEPTED, protocol="mqqt")
    result = wireprobe("run")
    assert result.status == 2 and "Did you mean mqtt" in result.err


def test_tshark_is_needed_only_for_its_protocols(wireprobe):
    (wireprobe.folder / "bin").mkdir()
    (wireprobe.folder / "bin" / "sh").symlink_to(shutil.which("sh"))
    without = {"PATH": str(wireprobe.folder / "bin")}
    write(wireprobe, ACCEPTED, ACCEPTED, protocol="mqtt")
    result = wireprobe("run", env=without)
    assert result.status == 2 and "apt install tshark" in result.err
    write(wireprobe, ACCEPTED, ACCEPTED)
    assert wireprobe("run", "--pcap", "out.pcapng", env=without).status == 0


@pytest.mark.parametrize(
    ("script", "said"),
    [
        ("echo out of luck >&2; kill -SEGV $$", "killed by signal 11"),
        (f"{shutil.which('tshark')} \"$@\" | sed -u '/<.packet>/q'; exit 3", "exited with status 3"),
        ("exec cat /dev/zero", "printed over 128 MB"),
    ],
    ids=["at-once", "after-a-packet", "endless"],
)
def test_a_tshark_that_fails_is_trouble(wireprobe, script, said):
    write(wireprobe, ACCEPTED, "20 02 00 01", protocol="mqtt")
    result = wireprobe("run", "--no-confirm", env=fake_tshark(wireprobe, script))
    assert result.status == 2 and said in result.text and "protocol: binary" in result.text


def test_the_pcap_has_a_stream_for_each_server_and_no_secret(wireprobe):
    login = [{"hex": "10 20 0004 4d515454 04 c2 003c 0000 0001 75 000f"}, {"send": "${PASSWORD}"}]
    write(wireprobe, ACCEPTED, "30 25 0001 74 ECHO", [{"send": login}], protocol="mqtt", secrets=["PASSWORD"])
    result = wireprobe("run", "--no-confirm", "--pcap", "out.pcapng", env={"PASSWORD": "open-sesame-now"})
    pcap = wireprobe.folder / "out.pcapng"
    assert result.status == 1 and b"sesame" not in pcap.read_bytes()
    assert tshark(pcap, "frame.interface_name", "tcp.stream", "mqtt.msgtype", "mqtt.passwd", only="mqtt") == [
        ["a", "0", "1", "${PASSWORD}****"],
        ["a", "0", "2", ""],
        ["b", "1", "1", "${PASSWORD}****"],
        ["b", "1", "3", ""],
    ]
    assert wireprobe("diff", "--pcap", "out.pcapng").status == 1


# For each probe that differs: the field that a finding names, or else its kind.
DIFFERENCES = {
    "mqtt": {
        "bad-level": {"reply"},
        "empty-id-not-clean": {"mqtt.conack.val"},
        "session-present": {"mqtt.conack.flags.sp"},
        "granted-qos": {"mqtt.suback.qos #3"},
        "bad-filter": {"reply"},
        "packet-id-zero": {"reply"},
        "overlapping-filters": {"reply"},
        "publish-to-self": {"mqtt.msgid"},
    },
    "postgres": {
        "login": {"message-order"},
        "unknown-database": {"reply", "pgsql.code", "pgsql.message"},
        "no-user": {"pgsql.code", "pgsql.message"},
        "protocol-3-1": {"reply"},
        "startup-options": {"reply"},
        "unknown-message": {"pgsql.message", "pgsql.text", "pgsql.file", "pgsql.line", "pgsql.routine"},
    },
    "dns": {
        "unknown-opcode": {"dns.flags.rcode"},
        "no-question": {"dns.flags.rcode"},
        "address": {"dns.resp[Answers][www.zone.test A] order", "dns.resp[Authoritative nameservers]"},
        "mail": {"dns.mx.mail_exchange"},
        "no-such-name": {"dns.flags.authoritative"},
        "any": {"dns.resp[Answers][www.zone.test AAAA]"},
        "refused-with-edns": {"dns.opt.data"},
        "edns-version-1": {"dns.resp.ext_rcode"},
        "checking-disabled": {"dns.flags.checkdisable"},
    },
}


@pytest.mark.slow
@pytest.mark.parametrize("name", DIFFERENCES)
def test_an_example_names_each_difference_and_nothing_else(wireprobe, name):
    result = wireprobe.json("run", ROOT / "examples" / name / "probes.yaml", "--captures", "captures")
    assert (result.status, result.report["trouble"]) == (1, []), result.text
    found = {}
    for finding in result.report["findings"]:
        for probe in finding["probes"]:
            found.setdefault(probe, set()).add(finding.get("subject") or finding["kind"])
    assert found.keys() == DIFFERENCES[name].keys()
    assert all(wanted <= found[probe] for probe, wanted in DIFFERENCES[name].items()), found
    assert len(result.kinds) <= 14 and "bytes" not in result.kinds
    assert not {"pgsql.pid", "pgsql.key"} & found.get("login", set())
