-- name: two steps
SELECT count(*) FROM follow a JOIN follow b ON b.fan_id = a.idol_id;

-- name: the same idol
SELECT count(*) FROM follow a JOIN follow b USING (idol_id) JOIN listener l ON l.id = a.fan_id WHERE l.country = 'NZ';

-- name: triangles
SELECT count(*) FROM follow a JOIN follow b ON b.fan_id = a.idol_id JOIN follow c ON c.fan_id = b.idol_id AND c.idol_id = a.fan_id;

-- name: three links on one track
SELECT count(*) FROM play p JOIN entry e USING (track_id) JOIN mood m USING (track_id) WHERE m.word = 'calm';

-- name: three links on one listener
SELECT count(*) FROM listener l JOIN play p ON p.listener_id = l.id JOIN follow f ON f.idol_id = l.id
JOIN playlist s ON s.listener_id = l.id WHERE l.joined < '2016-01-01' AND s.is_public;

-- name: fans of a common value
SELECT count(*) FROM follow f JOIN play p ON p.listener_id = f.fan_id WHERE f.idol_id = 1;

-- name: fans of a rare value
SELECT count(*) FROM follow f JOIN play p ON p.listener_id = f.fan_id WHERE f.idol_id = 123456;

-- name: chain of seven
SELECT count(*) FROM listener l JOIN follow f ON f.fan_id = l.id JOIN playlist s ON s.listener_id = f.idol_id
JOIN entry e ON e.playlist_id = s.id JOIN track t ON t.id = e.track_id JOIN mood m ON m.track_id = t.id
JOIN play p ON p.track_id = t.id WHERE l.country = 'JP' AND m.word = 'eerie' AND t.seconds > 600 AND p.day >= '2023-12-01';

-- name: played from their own lists
SELECT count(*) FROM playlist s JOIN entry e ON e.playlist_id = s.id
JOIN play p ON p.track_id = e.track_id AND p.listener_id = s.listener_id;

-- name: listed together
SELECT b.track_id, count(*) FROM entry a JOIN entry b USING (playlist_id) WHERE a.track_id = 40 AND b.track_id <> 40
GROUP BY 1 ORDER BY 2 DESC LIMIT 10;

-- name: audience of each mood
SELECT m.word, count(DISTINCT p.listener_id) FROM mood m JOIN play p USING (track_id) WHERE p.day = '2023-05-05' GROUP BY 1;
