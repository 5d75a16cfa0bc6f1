"""Usage: python3 adapter.py encode|decode, from standard input to standard output."""

import json
import sys

import toon_format


def convert(direction: str, text: str) -> str:
    if direction == "encode":
        return str(toon_format.encode(json.loads(text)))
    return json.dumps(toon_format.decode(text), ensure_ascii=False)


if __name__ == "__main__":
    sys.tracebacklimit = 0
    sys.stdout.buffer.write(convert(sys.argv[1], sys.stdin.buffer.read().decode()).encode())
