"""The checked rules, which English and lowering both read."""
