-- about: XMLTABLE reads its document and defaults from the outer row, and starts afresh for each.
-- setup
CREATE TABLE manifests (id int, body xml);
INSERT INTO manifests VALUES (1, '<m><c n="1"/><c n="1"/><c/></m>'), (2, '<m/>'), (3, NULL);
-- query
SELECT m.id, x.* FROM manifests m LEFT JOIN XMLTABLE('/m/c' PASSING m.body COLUMNS place FOR ORDINALITY, n int PATH '@n' DEFAULT -m.id) x ON true;
SELECT id, (SELECT count(*) FROM XMLTABLE('/m/c' PASSING body COLUMNS n int PATH '@n') WHERE n = 1) FROM manifests;
