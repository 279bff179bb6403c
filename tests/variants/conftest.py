import textwrap

import pytest

from rulespec_compiler.variants import assemble


@pytest.fixture
def write(tmp_path):
    def write(name, text):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
        return path

    return write


@pytest.fixture
def vary(write):
    """Stacks variants, called "A", "B"..., on a base. Declarations follow a line of `---`."""

    def vary(base, *variants):
        paths = []
        for title, text in zip("ABCD", variants, strict=False):
            changes, _, declarations = textwrap.dedent(text).partition("---")
            header = f'variant "{title}" of "game.rules":\n'
            body = textwrap.indent(changes, "  ") + "\n" + declarations
            paths.append(write(f"{title}.rules", header + body))
        return assemble(write("game.rules", base), paths)

    return vary
