from pathlib import Path

import pytest

from test.rule_file import Block, read_blocks, replace_trees
from tools.command import Failure


def read(folder: Path, text: str) -> list[Block]:
    (folder / "a.test").write_text(text)
    return read_blocks(folder / "a.test")


def test_options_name_rules(tmp_path: Path) -> None:
    (block,) = read(tmp_path, "optimize expect=A expect-wins=B,C expect-not=D force=E\nSELECT 1\n")
    assert (block.expect, block.expect_wins, block.expect_not, block.force) == (["A"], ["B", "C"], ["D"], ["E"])


def test_a_block_has_only_the_set_up_above_it(tmp_path: Path) -> None:
    first, second = read(tmp_path, "include docks.sql\n\nrewrite\nSELECT 1\n\nschema\nA; B\n\nrewrite\nSELECT 2\n")
    assert first.setup[0].startswith("CREATE TABLE dock")
    assert second.setup == [*first.setup, "A", "B"]


def test_new_trees_replace_old_ones(tmp_path: Path) -> None:
    first, second = read(tmp_path, "rewrite\nSELECT 1\n----\n\nrewrite\nSELECT 2\n----\nold\n  tree\n")
    replace_trees(first.path, {first: "a\n  b", second: "c"})
    assert [block.tree for block in read_blocks(first.path)] == ["a\n  b", "c"]


@pytest.mark.parametrize("text", [
    "rewrite expects=A\nSELECT 1", "rewrite force=\nSELECT 1", "rewrite", "schema expect=A\nSELECT 1", "include",
    "include absent.sql", "include docks.sql\nSELECT 1", "contest expect=A force=A\nSELECT 1\n----\nwins: A\nloses: B"])
def test_a_malformed_block_is_refused(tmp_path: Path, text: str) -> None:
    with pytest.raises(Failure, match="a.test:2: "):
        read(tmp_path, f"\n{text}\n")
