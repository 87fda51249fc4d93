"""A seeded mutation fuzzer for bellpull's own parsers. `python -m benchmarks.fuzz` runs it under caps."""
