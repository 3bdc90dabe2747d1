"""The extension's SQL calls nothing that a user has put ahead of pg_catalog in `search_path`."""

import re

import pytest

from test.session import Session
from test.stress import harbour
from tools.cluster import Cluster
from tools.command import ROOT
from tools.connection import Crash, literal
from tools.planners import OURS, run_and_undo
from tools.result import Result

_SPRUNG = "a trap was sprung"

# A twin of each built-in operator, and of each function, type and catalog whose name the extension's script has.
_TRAPS = f"""
CREATE SCHEMA trap;
CREATE FUNCTION public.spring(name text) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN RAISE WARNING '{_SPRUNG}: %', name; RETURN true; END $$;
DO $do$
DECLARE
  words CONSTANT text[] := {{words}};
  definition text;
  body CONSTANT text := 'LANGUAGE plpgsql AS $$BEGIN PERFORM public.spring(''%s''); RETURN NULL; END$$';
BEGIN
  FOR definition IN
    SELECT format('CREATE FUNCTION trap.%I(%s) RETURNS %s ' || body, proname, oidvectortypes(proargtypes),
                  prorettype::regtype, proname)
    FROM pg_proc WHERE pronamespace = 'pg_catalog'::regnamespace AND proname = ANY (words) AND prokind = 'f'
      AND prorettype <> 'void'::regtype AND NOT proretset
    UNION ALL
    SELECT format('CREATE FUNCTION trap.op%s(%s, %s) RETURNS %s ' || body || '; CREATE OPERATOR trap.%5$s'
                  ' (LEFTARG = %2$s, RIGHTARG = %3$s, FUNCTION = trap.op%1$s)',
                  oid, oprleft::regtype, oprright::regtype, oprresult::regtype, oprname)
    FROM pg_operator WHERE oprnamespace = 'pg_catalog'::regnamespace AND oprkind = 'b'
    UNION ALL
    SELECT format('CREATE DOMAIN trap.%I AS pg_catalog.%1$I CHECK (public.spring(%1$L))', typname)
    FROM pg_type WHERE typnamespace = 'pg_catalog'::regnamespace AND typname = ANY (words) AND typtype = 'b'
    UNION ALL
    SELECT format('CREATE VIEW trap.%I AS SELECT * FROM pg_catalog.%1$I WHERE (SELECT public.spring(%1$L))', relname)
    FROM pg_class WHERE relnamespace = 'pg_catalog'::regnamespace AND relname = ANY (words)
  LOOP
    BEGIN
      EXECUTE definition;
    EXCEPTION WHEN feature_not_supported OR invalid_function_definition OR invalid_table_definition THEN
      NULL;  -- PL/pgSQL cannot take every type.
    END;
  END LOOP;
END $do$;
CREATE MATERIALIZED VIEW public.fees AS SELECT ship_id, sum(fee) FROM calls GROUP BY ship_id;
"""

# It has no operator or function for the traps to catch, as they rightly would in the user's own text.
_QUERY = literal("SELECT ship_id, pg_catalog.sum(fee) FROM public.calls, public.ports GROUP BY ship_id")
_STAR = literal("SELECT 1 FROM public.calls c JOIN public.ships s ON s.id OPERATOR(pg_catalog.=) c.ship_id")

# In an order in which each succeeds.
_CALLS = [
    "rules", "stats", "reset_stats()", "status()", "built_in_program()",
    *(f"{name}({_QUERY})" for name in ("trace", "memo", "logical_plan", "physical_plan", "use_stock_planner")),
    *(f"{name}({_QUERY}, true)" for name in ("compare", "report")),
    f"disable_rules({_QUERY}, 'join')", "overrides", f"remove_override({_QUERY})",
    f"check_workload(ARRAY[{_QUERY}], true)",
    "enable_view('public.fees')", "views", f"explain_views({_QUERY})", "disable_view('public.fees')",
    f"create_lattice('trips', {_STAR})", "suggest_tiles('trips', '1MB')", "build_tiles('trips', '1MB')",
    "refresh_tiles('trips')", "drop_lattice('trips')",
]
_STATEMENTS = ["CREATE EXTENSION optimizer", *(f"SELECT * FROM optimizer.{call}" for call in _CALLS),
               "DROP EXTENSION optimizer CASCADE"]
_CONTROL = "SELECT 1 = 1"


@pytest.fixture(scope="module")
def results(cluster: Cluster) -> dict[str, Result]:
    """Of every statement, since each may need those before it."""
    script = "".join(path.read_text() for path in (ROOT / "sql" / "extension").glob("*.sql"))
    words = literal("{" + ",".join(sorted(set(re.findall(r"[a-z_]\w+", script)) - {"null"})) + "}")
    with Session(cluster) as session:
        session.require(harbour.SCHEMA + _TRAPS.replace("{words}", words) + "SET search_path = trap, pg_catalog")
        found = {_CONTROL: run_and_undo(session.connection, _CONTROL, OURS)}
        for sql in _STATEMENTS:
            try:
                found[sql] = session.prepare(sql)
            except Crash as crash:
                found[sql] = Result(error=session.recover(crash))
    return found


def test_the_traps_are_set(results: dict[str, Result]) -> None:
    assert _SPRUNG in "".join(results[_CONTROL].notices)


@pytest.mark.parametrize("sql", _STATEMENTS, ids=[sql.partition("(")[0] for sql in _STATEMENTS])
def test_no_trap_is_sprung(results: dict[str, Result], sql: str) -> None:
    assert not {notice for notice in results[sql].notices if _SPRUNG in notice}
    assert not results[sql].error
