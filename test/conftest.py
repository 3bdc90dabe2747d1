"""Loads the project's plugins into pytest."""

import pytest

pytest.register_assert_rewrite("test.views.answers")

pytest_plugins = [f"test.plugins.{name}" for name in ("choice", "builds", "fixtures", "recovery", "summary")]
