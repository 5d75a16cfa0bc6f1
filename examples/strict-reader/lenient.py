"""Says which items of a YAML list on stdin get published, reading it line by line.

Usage: lenient.py [ALLOWED_KEY...]
"""

import sys

allowed = sys.argv[1:]
items: list[dict[str, str]] = []
for line in sys.stdin.buffer.read().decode(errors="replace").splitlines():
    if line.startswith("- "):
        items.append({})
    key, colon, value = line.removeprefix("- ").strip().partition(":")
    if items and colon and not key.startswith("#"):
        items[-1][key] = value.strip()

for item in items:
    if allowed and item.keys() - allowed:
        verdict = "refused"
    else:
        verdict = "withheld" if item.get("public") == "false" else "published"
    print(f"{item.get('name')}: {verdict}")
