"""Steps whose bytes are made for each server: http, websocket, frame, length and command."""

import json
import shutil
from glob import glob

import pytest
from conftest import PYTHON, ROOT, SERVERS
from puppets import play

CAT = {"a": {"run": "cat", "transport": "stdio"}}
LOGIN = {"http": "POST /login", "json": '{"user":"u"}', "save": {"TOKEN": {"field": "body.token"}}}


def shops(**token_lengths):
    return {name: f"{PYTHON} {SERVERS / 'shop.py'} {length}" for name, length in token_lengths.items()}


def test_each_server_gets_its_own_token_cookie_and_length(wireprobe):
    steps = [
        LOGIN | {"headers": {"Accept-Encoding": "gzip"}},
        {
            "http": "POST /check",
            "json": '{"token":"${TOKEN}"}',
            "expect": {"fields": {"status": 200, "body.token": "right", "body.cookie": "right"}},
        },
        {"http": "POST /logout"},
        {"http": "POST /check", "json": "{}", "expect": {"fields": {"body.cookie": "none"}}},
    ]
    result = play(wireprobe, *[step | {"compare": False} for step in steps], servers=shops(a=8, b=150))
    assert result.status == 0, result.text


@pytest.mark.parametrize(
    ("keys", "unmet"),
    [
        ({"expect": {"fields": {"status": 201, "body.user": "u"}}}, ["field status"]),
        ({"expect": {"fields": {"body.absent": ""}}}, ["field body.absent"]),
        ({"save": {"ID": {"field": "body.id"}}}, ["save ID"]),
    ],
)
def test_a_field_that_is_wrong_or_absent_is_a_finding(wireprobe, keys, unmet):
    result = play(wireprobe, LOGIN | keys, servers=shops(a=8))
    assert result.kinds == ["expectation"]
    assert result.entries("a")[0]["unmet"] == unmet


def test_a_websocket_frame_is_answered_and_read_by_field(wireprobe):
    result = play(
        wireprobe,
        {"websocket": "/chat", "expect": {"fields": {"status": 101}}},
        {"frame": json.dumps({"say": "x" * 200}), "save": {"SAID": {"field": "*.say"}}},
        {"frame": "${SAID}!", "expect": {"match": "x{200}!"}},
        servers=shops(a=8),
    )
    assert result.status == 0, result.text


def test_a_command_reads_all_that_came_and_knows_the_names(wireprobe):
    steps = [{"line": "one", "save": {"WORD": "n."}}, "two", {"command": 'tr a-z A-Z; printf "$WORD"'}]
    assert play(wireprobe, *steps, servers=CAT).replies("a")[2] == b"ONE\r\nTWO\r\nne"


@pytest.mark.parametrize(
    ("step", "message"),
    [
        ({"command": "echo $KEY is bad >&2; exit 3"}, "p0, step 2: its command ended with status 3"),
        ({"command": "sleep 60"}, "took more than 1s"),
        ({"length": "u8", "of": "${ALL}"}, "p0, step 2: the length 300 does not fit in u8"),
    ],
)
def test_bytes_that_cannot_be_made_are_trouble(wireprobe, step, message):
    first = {"send": "x", "repeat": 300, "save": {"ALL": "x+"}}
    result = play(
        wireprobe, first, step, servers=CAT, timeout="1s", secrets=["KEY"], env={"KEY": "hush-hush"}
    )
    assert result.status == 2 and message in result.text, result.text
    assert "hush-hush" not in result.text


def test_a_fallback_stands_in_for_a_variable_that_is_not_set(wireprobe):
    wireprobe.write('USERS = {"ann": "a+b c"}\n', "users.py")
    keys = {
        "servers": {"a": {"run": "tr a-zA-Z b-zaB-ZA", "transport": "stdio"}},
        "secrets": ["PASSWORD", "LOGIN"],
        "fallbacks": {
            "PASSWORD": {"file": "users.py", "match": '"ann": "(.*)"'},
            "LOGIN": {"base64": "u:${PASSWORD}"},
        },
    }
    step = {"send": "${PASSWORD:url} ${LOGIN}", "then": "shutdown"}
    assert play(wireprobe, step, **keys).replies("a") == [b"b%2Cc%20d eUqiL2JhZx=="]
    assert play(wireprobe, step, env={"PASSWORD": "abcd"}, **keys).replies("a") == [b"bcde eUqiZnOl"]
    wireprobe.write("", "users.py")
    assert "users.py has no match for" in wireprobe("run").err


@pytest.mark.slow
@pytest.mark.skipif(not glob("/usr/lib/postgresql/*/bin/initdb"), reason="PostgreSQL is not installed")
def test_the_scram_example_logs_in_to_postgres(wireprobe):
    shutil.copytree(ROOT / "examples" / "scram", wireprobe.folder, dirs_exist_ok=True)
    result = wireprobe.json("run", "--no-confirm", env={"PGPASSWORD": "s3cret word"})
    assert result.status == 0, result.text
    assert b"SELECT 1" in result.replies("postgres")[-1]
