import tempfile
import unittest
from pathlib import Path

from tools.lint.layers import MAY_INCLUDE, MAY_INCLUDE_IN_PG, table_faults, violations

HEADERS = ("ir/a.h", "rules/a.h", "pg/a.h", "pg/catalog/a.h", "pg/entry/a.h")


def is_allowed(file: str, line: str) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder).resolve()
        for name, text in {**dict.fromkeys(HEADERS, ""), file: line}.items():
            (source / name).parent.mkdir(parents=True, exist_ok=True)
            (source / name).write_text(text)
        return not list(violations(source))


class Layers(unittest.TestCase):
    def test_includes_point_one_way(self) -> None:
        self.assertTrue(is_allowed("hep/b.cpp", '#include "ir/a.h"'))
        self.assertFalse(is_allowed("hep/b.cpp", '#include "rules/a.h"'))
        self.assertFalse(is_allowed("hep/b.cpp", '#include "../rules/a.h"'))

    def test_the_server_stays_in_its_folder(self) -> None:
        for line in ('#include "nodes/pg_list.h"', "#include <postgres.h>"):
            self.assertTrue(is_allowed("pg/b.cpp", line), line)
            self.assertFalse(is_allowed("ir/b.cpp", line), line)

    def test_a_new_folder_has_to_be_listed(self) -> None:
        self.assertFalse(is_allowed("other/b.cpp", ""))
        self.assertFalse(is_allowed("pg/other/b.cpp", ""))

    def test_includes_point_one_way_inside_the_server_layer(self) -> None:
        self.assertTrue(is_allowed("pg/entry/b.cpp", '#include "pg/catalog/a.h"'))
        self.assertTrue(is_allowed("pg/catalog/b.cpp", '#include "pg/catalog/a.h"'))
        self.assertTrue(is_allowed("pg/catalog/b.cpp", '#include "rules/a.h"'))
        self.assertFalse(is_allowed("pg/catalog/b.cpp", '#include "pg/entry/a.h"'))
        self.assertFalse(is_allowed("pg/catalog/b.cpp", '#include "../entry/a.h"'))

    def test_loose_files_are_below_every_folder_of_the_server_layer(self) -> None:
        self.assertTrue(is_allowed("pg/compat/b.h", '#include "pg/a.h"'))
        self.assertFalse(is_allowed("pg/b.h", '#include "pg/catalog/a.h"'))

    def test_versions_stay_in_their_folder(self) -> None:
        for line in ("#if PG_VERSION_NUM >= 160000", "if (PG_MAJORVERSION_NUM > 15) return;"):
            self.assertTrue(is_allowed("pg/compat/b.h", line), line)
            for file in ("pg/b.h", "pg/entry/b.cpp", "ir/b.cpp", "ir/compat/b.h"):
                self.assertFalse(is_allowed(file, line), f"{file}: {line}")
        self.assertTrue(is_allowed("pg/entry/b.cpp", "// No PG_VERSION_NUM here."))

    def test_the_tables_have_no_cycle(self) -> None:
        self.assertEqual(list(table_faults(MAY_INCLUDE)), [])
        self.assertEqual(list(table_faults(MAY_INCLUDE_IN_PG)), [])

    def test_a_faulty_table_is_reported(self) -> None:
        self.assertIn("cycle", "".join(table_faults({"a": "b", "b": "c", "c": "a"})))
        self.assertIn("has no row", "".join(table_faults({"a": "b"})))
