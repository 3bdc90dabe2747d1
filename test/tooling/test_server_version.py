"""The build refuses a server version that it does not know."""

import subprocess
import tempfile
import unittest
from pathlib import Path

from tools.command import ROOT


class ServerVersionTest(unittest.TestCase):
    def test_make_names_the_version(self) -> None:
        for version in ("14.19", "19devel", "19.0"):
            with tempfile.TemporaryDirectory() as folder:
                pg_config = Path(folder) / "pg_config"
                pg_config.write_text(f"#!/bin/sh\necho PostgreSQL {version}\n")
                pg_config.chmod(0o755)
                done = subprocess.run(["make", "--dry-run", f"PG_CONFIG={pg_config}"], cwd=ROOT, capture_output=True,
                                      text=True)
            self.assertNotEqual(done.returncode, 0)
            self.assertIn(f"supports PostgreSQL 15 to 18 only, and {pg_config} is of {version}", done.stderr)
