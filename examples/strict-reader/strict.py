"""Says which items of a YAML list on stdin get published, using a real parser and refusing what is unclear.

Usage: strict.py [ALLOWED_KEY...]
"""

import sys

import yaml

allowed = sys.argv[1:]
try:
    source = sys.stdin.buffer.read()
    items = yaml.safe_load(source)
    tree = yaml.compose(source, yaml.SafeLoader)  # It keeps both of two equal keys.
except (yaml.YAMLError, ValueError, RecursionError):
    sys.exit("not YAML")
if not tree or not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
    sys.exit("not a list of items")

for item, node in zip(items, tree.value, strict=True):
    public = item.get("public", True)
    has_duplicate = len(node.value) > len(item)
    if has_duplicate or not isinstance(public, bool) or (allowed and item.keys() - allowed):
        verdict = "refused"
    else:
        verdict = "published" if public else "withheld"
    print(f"{item.get('name')}: {verdict}")
