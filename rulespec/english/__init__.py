"""The checked rules in English: `names` for things, `wording.English` for whole rules."""
