"""Rules as text in, the syntax tree of `nodes` out.

limits > words > outline > blocks, which runs grammar and build on each line, or else mistakes.
"""

from rulespec_compiler.syntax.parser import parse_expression, parse_file, parse_power, parse_text
from rulespec_compiler.syntax.words import RESERVED

__all__ = ["RESERVED", "parse_expression", "parse_file", "parse_power", "parse_text"]
