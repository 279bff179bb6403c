"""The rules compiler: sources in, a checked game out. It knows nothing of `rulespec`."""
