"""Makes `python -m rulespec` the same as `rulespec`."""

from rulespec.cli import main

if __name__ == "__main__":
    main()
