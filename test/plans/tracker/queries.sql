-- name: first page of a large tenant
SELECT i.title, p.name, r.name, a.name FROM issue i JOIN project p ON p.id = i.project_id JOIN account r ON r.id = i.reporter_id
LEFT JOIN account a ON a.id = i.assignee_id WHERE i.tenant_id = 1 AND i.deleted_at IS NULL AND NOT p.archived
ORDER BY i.updated_at DESC, i.id DESC LIMIT 25;

-- name: first page of a small tenant
SELECT i.title, p.name, r.name, a.name FROM issue i JOIN project p ON p.id = i.project_id JOIN account r ON r.id = i.reporter_id
LEFT JOIN account a ON a.id = i.assignee_id WHERE i.tenant_id = 300 AND i.deleted_at IS NULL AND NOT p.archived
ORDER BY i.updated_at DESC, i.id DESC LIMIT 25;

-- name: a late page by offset
SELECT i.title, p.name, r.name, a.name FROM issue i JOIN project p ON p.id = i.project_id JOIN account r ON r.id = i.reporter_id
LEFT JOIN account a ON a.id = i.assignee_id WHERE i.tenant_id = 1 AND i.deleted_at IS NULL
ORDER BY i.updated_at DESC, i.id DESC LIMIT 25 OFFSET 5000;

-- name: the issues of one tenant's projects, row by row
SET LOCAL optimizer.batch = off;
SELECT p.name, i.id FROM project p LEFT JOIN issue i ON i.title = p.name WHERE p.tenant_id = 7;

-- name: a late page by offset, row by row
SET LOCAL optimizer.batch = off;
SELECT i.title, p.name, r.name, a.name FROM issue i JOIN project p ON p.id = i.project_id JOIN account r ON r.id = i.reporter_id
LEFT JOIN account a ON a.id = i.assignee_id WHERE i.tenant_id = 1 AND i.deleted_at IS NULL
ORDER BY i.updated_at DESC, i.id DESC LIMIT 25 OFFSET 5000;

-- name: a late page by key
SELECT i.title, p.name, r.name, a.name FROM issue i JOIN project p ON p.id = i.project_id JOIN account r ON r.id = i.reporter_id
LEFT JOIN account a ON a.id = i.assignee_id
WHERE i.tenant_id = 1 AND i.deleted_at IS NULL AND (i.updated_at, i.id) < ('2023-03-01', 140000)
ORDER BY i.updated_at DESC, i.id DESC LIMIT 25;

-- name: by two labels
SELECT i.title FROM issue i JOIN issue_label x ON x.issue_id = i.id JOIN label a ON a.id = x.label_id
JOIN issue_label y ON y.issue_id = i.id JOIN label b ON b.id = y.label_id
WHERE i.tenant_id = 1 AND i.deleted_at IS NULL AND a.name = 'bug' AND b.name = 'security' ORDER BY i.updated_at DESC LIMIT 25;

-- name: sorted by a joined column
SELECT i.title, a.name, p.name, o.name FROM issue i JOIN account a ON a.id = i.assignee_id JOIN project p ON p.id = i.project_id
JOIN account o ON o.id = p.owner_id WHERE i.tenant_id = 12 AND i.deleted_at IS NULL ORDER BY a.name, i.id LIMIT 25;

-- name: sorted beyond the index
SELECT c.body, i.title, a.name, p.name FROM comment c JOIN issue i ON i.id = c.issue_id JOIN account a ON a.id = c.author_id
JOIN project p ON p.id = i.project_id WHERE p.tenant_id = 1 ORDER BY c.created_at DESC, i.priority LIMIT 30;

-- name: feed over partitions
SELECT e.kind, a.name, i.title, p.name FROM event e JOIN account a ON a.id = e.account_id JOIN issue i ON i.id = e.issue_id
JOIN project p ON p.id = i.project_id WHERE e.tenant_id = 2 ORDER BY e.created_at DESC LIMIT 30;

-- name: feed of two sources
SELECT issue_id, created_at FROM comment UNION ALL SELECT issue_id, created_at FROM event WHERE tenant_id = 1
ORDER BY created_at DESC LIMIT 40;

-- name: last comments, by a lateral subquery
SELECT i.title, c.body, a.name FROM issue i
LEFT JOIN LATERAL (SELECT * FROM comment WHERE issue_id = i.id ORDER BY created_at DESC LIMIT 3) c ON true
LEFT JOIN account a ON a.id = c.author_id WHERE i.project_id = 1826 AND i.status = 'open';

-- name: counts in the select list
SELECT i.title, (SELECT count(*) FROM comment WHERE issue_id = i.id),
       ARRAY(SELECT l.name FROM issue_label x JOIN label l ON l.id = x.label_id WHERE x.issue_id = i.id)
FROM issue i WHERE i.tenant_id = 3 AND i.deleted_at IS NULL ORDER BY i.updated_at DESC LIMIT 25;

-- name: latest issue of each project
SELECT DISTINCT ON (p.id) p.name, i.title FROM project p JOIN issue i ON i.project_id = p.id WHERE p.tenant_id = 12
ORDER BY p.id, i.updated_at DESC;

-- name: unanswered
SELECT i.title FROM issue i WHERE i.tenant_id = 2 AND i.deleted_at IS NULL AND i.status = 'open'
AND NOT EXISTS (SELECT FROM comment WHERE issue_id = i.id AND author_id <> i.reporter_id) ORDER BY i.updated_at LIMIT 20;

-- name: involving one account
SELECT i.title, p.name FROM issue i JOIN project p ON p.id = i.project_id WHERE i.assignee_id = 9048 OR i.reporter_id = 9048
ORDER BY i.priority, i.id LIMIT 50;

-- name: export
SELECT i.id, i.title, c.body, a.name FROM issue i JOIN comment c ON c.issue_id = i.id JOIN account a ON a.id = c.author_id
ORDER BY c.created_at;

-- name: export through a cursor
DECLARE export CURSOR FOR
SELECT i.id, i.title, c.body, a.name FROM issue i JOIN comment c ON c.issue_id = i.id JOIN account a ON a.id = c.author_id
ORDER BY c.created_at;

-- name: ordered export through a scrolling cursor
DECLARE export SCROLL CURSOR FOR SELECT i.id, c.body FROM issue i LEFT JOIN comment c ON c.issue_id = i.id ORDER BY i.id;

-- name: generic plan
SET LOCAL plan_cache_mode = force_generic_plan;
PREPARE page (int, int) AS SELECT i.title, p.name FROM issue i JOIN project p ON p.id = i.project_id
WHERE i.tenant_id = $1 AND i.deleted_at IS NULL ORDER BY i.updated_at DESC LIMIT $2;
EXECUTE page (1, 25);
