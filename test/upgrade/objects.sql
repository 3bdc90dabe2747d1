-- One line for each fact about the extension's objects, to compare an upgraded database with a fresh one.
WITH relations AS (SELECT * FROM pg_class WHERE relnamespace = 'optimizer'::regnamespace)
SELECT concat_ws(' ', 'member', pg_describe_object(classid, objid, 0), obj_description(objid, classid::regclass::name))
FROM pg_depend WHERE deptype = 'e' AND refobjid = (SELECT oid FROM pg_extension WHERE extname = 'optimizer')
UNION ALL
SELECT concat_ws(' ', 'extension', extversion, extconfig::regclass[], extcondition) FROM pg_extension WHERE extname = 'optimizer'
UNION ALL
SELECT concat_ws(' ', pg_get_functiondef(oid), proacl) FROM pg_proc WHERE pronamespace = 'optimizer'::regnamespace
UNION ALL
SELECT concat_ws(' ', relname, relkind, relacl, reloptions, relreplident, relpersistence, pg_get_viewdef(oid), pg_get_indexdef(oid))
FROM relations
UNION ALL
SELECT concat_ws(' ', relname, attnum, attname, format_type(atttypid, atttypmod), attnotnull, attacl, pg_get_expr(adbin, adrelid))
FROM relations r JOIN pg_attribute ON attrelid = r.oid LEFT JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum)
UNION ALL
SELECT concat_ws(' ', conname, pg_get_constraintdef(oid)) FROM pg_constraint WHERE connamespace = 'optimizer'::regnamespace
UNION ALL
SELECT concat_ws(' ', pg_get_triggerdef(oid), tgenabled) FROM pg_trigger WHERE tgrelid IN (SELECT oid FROM relations)
UNION ALL
SELECT concat_ws(' ', evtname, evtevent, evtfoid::regproc, evtenabled, evttags) FROM pg_event_trigger;
