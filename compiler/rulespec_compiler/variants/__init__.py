"""A game, its variants and the mechanics it uses go in; one syntax tree comes out.

Nothing here knows what a name means. The checker sees one game, as if written in one file.
"""

from rulespec_compiler.variants.assembly import assemble, assemble_file, assemble_text
from rulespec_compiler.variants.listing import Target, targets
from rulespec_compiler.variants.result import Applied, Assembled, Change

__all__ = [
    "Applied",
    "Assembled",
    "Change",
    "Target",
    "assemble",
    "assemble_file",
    "assemble_text",
    "targets",
]
