"""Loads the project's plugins into pytest."""

import pytest

pytest.register_assert_rewrite("test.views.answers", "test.batches")

pytest_plugins = [f"test.plugins.{name}" for name in ("choice", "builds", "fixtures", "recovery", "summary")]
