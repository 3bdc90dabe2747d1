-- about: ON CONFLICT finds its arbiter, and evaluates its own conditions and subqueries beside the rows to insert.
-- setup
CREATE TABLE word (gone int, spelling text CONSTRAINT spelt PRIMARY KEY, uses int, code int, is_live boolean DEFAULT true);
ALTER TABLE word DROP COLUMN gone;
CREATE UNIQUE INDEX ON word (lower(spelling));
CREATE UNIQUE INDEX ON word (code) WHERE is_live;
CREATE TABLE heard (spelling text, loudness int);
CREATE TABLE booking (during int4range, EXCLUDE USING gist (during WITH &&));
INSERT INTO word VALUES ('ash', 1, 1), ('birch', 2, 2), ('cedar', 3, 3);
INSERT INTO heard VALUES ('ash', 1), ('ash', 5), ('cedar', 2), ('elm', 3), ('elm', 4);
INSERT INTO booking VALUES ('[1,5)');
ANALYZE word, heard;
-- writes
INSERT INTO word SELECT spelling, 0 FROM heard ON CONFLICT DO NOTHING RETURNING *;
INSERT INTO word SELECT spelling, loudness FROM heard ORDER BY loudness DESC ON CONFLICT DO NOTHING;
INSERT INTO word SELECT spelling, 0 FROM heard ON CONFLICT (spelling) DO UPDATE SET uses = 0;
INSERT INTO word AS w SELECT spelling, count(*) FROM heard GROUP BY 1 ON CONFLICT ON CONSTRAINT spelt
DO UPDATE SET uses = w.uses + excluded.uses WHERE w.uses < 3 RETURNING *, xmax = 0;
INSERT INTO word VALUES ('ASH', 9) ON CONFLICT (lower(spelling)) DO UPDATE SET spelling = excluded.spelling RETURNING word;
INSERT INTO word VALUES ('ASH', 9) ON CONFLICT (spelling) DO NOTHING;
INSERT INTO word VALUES ('fir', 9, 2) ON CONFLICT (code) WHERE is_live DO UPDATE SET is_live = false RETURNING *;
INSERT INTO word VALUES ('ash'), ('birch'), ('oak') ON CONFLICT (spelling)
DO UPDATE SET uses = (SELECT sum(loudness) FROM heard h WHERE h.spelling = excluded.spelling)
WHERE EXISTS (SELECT FROM heard h WHERE h.spelling = word.spelling)
RETURNING spelling, uses, (SELECT count(*) FROM heard h WHERE h.loudness > word.uses - 3);
INSERT INTO word VALUES ('ash', 4) ON CONFLICT (spelling) DO UPDATE SET uses = length(excluded::text) WHERE word IS DISTINCT FROM excluded;
INSERT INTO word VALUES ('ash') ON CONFLICT (spelling) DO UPDATE SET uses = (SELECT max(loudness) FROM heard) WHERE false;
INSERT INTO word SELECT spelling FROM heard WHERE false ON CONFLICT (spelling) DO UPDATE SET uses = 1;
INSERT INTO booking VALUES ('[4,6)'), ('[7,9)') ON CONFLICT DO NOTHING RETURNING *;
