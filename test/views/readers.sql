-- A role that row security restricts, for the tables of schema.sql.
DO $$ BEGIN CREATE ROLE clerk; EXCEPTION WHEN duplicate_object THEN END $$;
GRANT SELECT ON ALL TABLES IN SCHEMA public TO clerk;
ALTER TABLE sale ENABLE ROW LEVEL SECURITY;
ALTER TABLE shop ENABLE ROW LEVEL SECURITY;
CREATE POLICY own_grade ON sale USING (grade = current_setting('app.grade')::int);
CREATE POLICY visited ON sale AS RESTRICTIVE USING (EXISTS (SELECT FROM visit v WHERE v.grade = sale.grade));
CREATE POLICY some_kinds ON shop USING (kind IS DISTINCT FROM 'a');
