"""Servers that run side by side must not meet, and must leave nothing behind."""

from pathlib import Path

import pytest
from puppets import free_port, play, puppet, script


def twins(setup):
    return {"a": puppet(setup), "b": puppet(setup)}


def test_twins_that_keep_a_file_in_their_folder_run_one_at_a_time(wireprobe):
    add = "f = open('data.db', 'a+'); f.write('x'); f.flush(); say(b'%d' % f.tell())"
    wireprobe.write(script(add, add, add, servers=twins("open('data.db', 'w').close()"), probes=6))
    result = wireprobe.json("run")
    assert result.status == 0
    assert {tuple(result.replies(name, n)) for name in "ab" for n in range(6)} == {(b"1", b"2", b"3")}
    assert "one at a time, because one of them writes data.db" in result.err


def test_twins_with_a_fixed_second_port_run_one_at_a_time(wireprobe):
    admin = f"admin = socket.create_server(('127.0.0.1', {free_port()}))"
    result = play(
        wireprobe, "say(b'1')", servers=twins(admin), probes=6, options=["--patient", "--idle", "100ms"]
    )
    assert result.status == 0
    assert "starts only when no other is up" in result.err


def test_a_log_and_files_in_dir_keep_servers_side_by_side(wireprobe):
    setup = "open('server.log', 'a').write('up'); open(os.environ['DIR'] + '/data.db', 'w')"
    result = play(wireprobe, "say(b'1')", servers=twins(setup), probes=3)
    assert result.status == 0
    assert "one at a time" not in result.err


def test_reused_servers_give_the_same_captures_with_any_number_of_jobs(wireprobe):
    def counts(jobs):
        result = play(wireprobe, "say(b'%d' % len(peers))", probes=60, options=["--reuse", "--jobs", jobs])
        return [result.replies("a", probe) for probe in range(60)]

    assert counts(1) == counts(2)


def test_shared_memory_goes_with_the_server(wireprobe):
    setup = (
        "import ctypes, mmap; segment = ctypes.CDLL(None).shmget(0, 4096, 0o1600)\n"
        "name = '/dev/shm/puppet-%d' % os.getpid()\n"
        "f = open(name, 'wb+'); f.truncate(9); m = mmap.mmap(f.fileno(), 9)"
    )
    result = play(wireprobe, "say(b'%d %s' % (segment, name.encode()))", servers={"a": puppet(setup)})
    segment, name = result.replies("a")[0].decode().split()
    assert int(segment) >= 0
    assert segment not in [line.split()[1] for line in Path("/proc/sysvipc/shm").read_text().splitlines()]
    assert not Path(name).exists()


@pytest.mark.parametrize("option", ["--json", "--junit", "--markdown", "--html"])
def test_a_report_replaces_only_a_report(wireprobe, option):
    path = wireprobe.write(script("say(b'1')"))
    before = path.read_text()
    refused = wireprobe("run", option, "probes.yaml")
    assert (refused.status, path.read_text()) == (2, before)
    assert "would overwrite a file that is not such a report" in refused.err
    assert [wireprobe("run", "--no-confirm", option, "report").status for _ in range(2)] == [0, 0]
