import tempfile
import unittest
from pathlib import Path

from tools.lint.layers import violations


def is_allowed(file: str, line: str) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder).resolve()
        for name, text in {"ir/a.h": "", "rules/a.h": "", file: line}.items():
            (source / name).parent.mkdir(exist_ok=True)
            (source / name).write_text(text)
        return not list(violations(source))


class Layers(unittest.TestCase):
    def test_includes_point_one_way(self) -> None:
        self.assertTrue(is_allowed("hep/b.cpp", '#include "ir/a.h"'))
        self.assertFalse(is_allowed("hep/b.cpp", '#include "rules/a.h"'))
        self.assertFalse(is_allowed("hep/b.cpp", '#include "../rules/a.h"'))

    def test_the_server_stays_in_its_folder(self) -> None:
        for line in ('#include "nodes/pg_list.h"', "#include <postgres.h>", "#if PG_VERSION_NUM >= 160000"):
            self.assertTrue(is_allowed("pg/b.cpp", line), line)
            self.assertFalse(is_allowed("ir/b.cpp", line), line)

    def test_a_new_folder_has_to_be_listed(self) -> None:
        self.assertFalse(is_allowed("other/b.cpp", ""))
