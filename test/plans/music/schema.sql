-- Listeners, tracks and playlists: many-to-many links in which a few values hold many of the rows.
CREATE TABLE listener (id int PRIMARY KEY, country text NOT NULL, joined date NOT NULL);
CREATE TABLE track (id int PRIMARY KEY, artist_id int NOT NULL, seconds int NOT NULL);
CREATE TABLE playlist (id int PRIMARY KEY, listener_id int NOT NULL, is_public bool NOT NULL);
CREATE TABLE follow (fan_id int, idol_id int, PRIMARY KEY (fan_id, idol_id));
CREATE TABLE entry (playlist_id int NOT NULL, track_id int NOT NULL);
CREATE TABLE play (listener_id int NOT NULL, track_id int NOT NULL, day date NOT NULL);
CREATE TABLE mood (track_id int NOT NULL, word text NOT NULL);
CREATE INDEX ON follow (idol_id);
CREATE INDEX ON playlist (listener_id);
CREATE INDEX ON entry (playlist_id);
CREATE INDEX ON entry (track_id);
CREATE INDEX ON play (listener_id);
CREATE INDEX ON mood (track_id);
