"""One module for each comparison. Each has `measure(bench)`, which yields rows of the table."""
