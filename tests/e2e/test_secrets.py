"""However a server hands a secret back, it reaches no file and no screen."""

import gzip
import re

import pytest
from puppets import puppet, script

SECRET = "k7Qx-93Zt-mW2p-Lr58"
SETUP = """
import gzip
secret = os.environ['TOKEN'].encode()
def http(headers, body): return b'HTTP/1.1 200 OK\\r\\n%s\\r\\n\\r\\n%s' % (headers, body)
def chunks(*parts): return b''.join(b'%x\\r\\n%s\\r\\n' % (len(part), part) for part in [*parts, b''])
def zipped(text):
    body = gzip.compress(text, mtime=0)
    return http(b'Content-Encoding: gzip\\r\\nContent-Length: %d' % len(body), body)
"""
REPLIES = {
    "cut-short": ["say(b'bad token %s... %s' % (secret[:11], me))"],
    "two-steps": ["say(me + b' ' + secret[:9])", "say(secret[9:])"],
    "small-chunks": [
        "say(http(b'Transfer-Encoding: chunked', chunks(me, *[secret[n:n + 5] for n in range(0, 20, 5)])))"
    ],
    "gzip": ['say(zipped(b\'{"token":"%s","by":"%s"}\' % (secret, me)))'],
}


def assert_nowhere(wireprobe, result):
    files = [path for path in wireprobe.folder.rglob("*") if path.is_file()]
    for text in [result.text, *(path.read_text(errors="replace") for path in files)]:
        for piece in [SECRET[:5], SECRET[-4:]]:
            assert piece not in text and piece.encode().hex() not in text


@pytest.mark.parametrize("way", REPLIES)
def test_a_secret_in_a_reply(wireprobe, way):
    servers = {name: puppet(f"me = b'{name}'{SETUP}") for name in "ab"}
    wireprobe.write(script(*REPLIES[way], servers=servers, secrets=["TOKEN"]))
    result = wireprobe.json("run", "--html", "report.html", env={"TOKEN": SECRET})
    assert result.status == 1
    assert_nowhere(wireprobe, result)
    if way == "gzip":
        head, body = result.replies("a")[0].split(b"\r\n\r\n", 1)
        assert gzip.decompress(body) == b'{"token":"${TOKEN}","by":"a"}'
        assert int(re.search(rb"Length: (\d+)", head)[1]) == len(body)


def test_a_secret_in_what_a_codec_prints(wireprobe):
    codecs = {"loud": {"encode": "cat", "decode": "echo $TOKEN; echo $TOKEN >&2; exit 1"}}
    wireprobe.write({"secrets": ["TOKEN"], "codecs": codecs, "cases": [{"name": "one", "value": "1"}]})
    result = wireprobe.json("roundtrip", env={"TOKEN": SECRET})
    assert "${TOKEN}" in result.text
    assert_nowhere(wireprobe, result)
