-- What Django and Drizzle send for the pages of the application in schema.sql. Each statement has a name and a role,
-- and a line for each tenant with the values of its first parameters. The values under `all tenants` follow those.

-- activity_feed as saas_app
-- tenant 1: 1
-- tenant 12: 12
-- tenant 300: 300
-- all tenants: 30
SELECT "event"."id", "event"."tenant_id", "event"."account_id", "event"."issue_id", "event"."kind", "event"."duration_ms", "event"."payload", "event"."created_at", "account"."id", "account"."tenant_id", "account"."email", "account"."name", "account"."role", "account"."is_active", "account"."last_login", "account"."deleted_at", "issue"."id", "issue"."tenant_id", "issue"."project_id", "issue"."reporter_id", "issue"."assignee_id", "issue"."parent_id", "issue"."status", "issue"."priority", "issue"."title", "issue"."custom", "issue"."estimate", "issue"."due_date", "issue"."created_at", "issue"."updated_at", "issue"."deleted_at" FROM "event" INNER JOIN "account" ON ("event"."account_id" = "account"."id") INNER JOIN "issue" ON ("event"."issue_id" = "issue"."id") WHERE "event"."tenant_id" = $1 ORDER BY "event"."created_at" DESC LIMIT $2;

-- autocomplete_member as saas_app
-- tenant 1: 1, 5
-- tenant 12: 12, 1826
-- tenant 300: 300, 3451
-- all tenants: 'log%', 10
SELECT "account"."id", "account"."tenant_id", "account"."email", "account"."name", "account"."role", "account"."is_active", "account"."last_login", "account"."deleted_at" FROM "account" INNER JOIN "project_member" ON ("account"."id" = "project_member"."account_id") WHERE ("account"."deleted_at" IS NULL AND "account"."tenant_id" = $1 AND UPPER("account"."name"::text) LIKE UPPER($3) AND "project_member"."project_id" = $2) ORDER BY "account"."name" ASC LIMIT $4;

-- board as saas_app
-- tenant 1: 1, 5
-- tenant 12: 12, 1826
-- tenant 300: 300, 3451
-- all tenants: 'open', 50
SELECT "issue"."id", "issue"."tenant_id", "issue"."project_id", "issue"."reporter_id", "issue"."assignee_id", "issue"."parent_id", "issue"."status", "issue"."priority", "issue"."title", "issue"."custom", "issue"."estimate", "issue"."due_date", "issue"."created_at", "issue"."updated_at", "issue"."deleted_at", "account"."id", "account"."tenant_id", "account"."email", "account"."name", "account"."role", "account"."is_active", "account"."last_login", "account"."deleted_at" FROM "issue" LEFT OUTER JOIN "account" ON ("issue"."assignee_id" = "account"."id") WHERE ("issue"."deleted_at" IS NULL AND "issue"."tenant_id" = $1 AND "issue"."project_id" = $2 AND "issue"."status" = $3) ORDER BY "issue"."priority" ASC, "issue"."id" ASC LIMIT $4;

-- by_label as saas_app
-- tenant 1: 1
-- tenant 12: 12
-- tenant 300: 300
-- all tenants: 'bug', 25
SELECT "issue"."id", "issue"."tenant_id", "issue"."project_id", "issue"."reporter_id", "issue"."assignee_id", "issue"."parent_id", "issue"."status", "issue"."priority", "issue"."title", "issue"."custom", "issue"."estimate", "issue"."due_date", "issue"."created_at", "issue"."updated_at", "issue"."deleted_at", "project"."id", "project"."tenant_id", "project"."team_id", "project"."owner_id", "project"."name", "project"."is_public", "project"."archived", "project"."deleted_at" FROM "issue" INNER JOIN "issue_label" ON ("issue"."id" = "issue_label"."issue_id") INNER JOIN "label" ON ("issue_label"."label_id" = "label"."id") INNER JOIN "project" ON ("issue"."project_id" = "project"."id") WHERE ("issue"."deleted_at" IS NULL AND "issue"."tenant_id" = $1 AND "label"."name" = $2) ORDER BY "issue"."updated_at" DESC, "issue"."id" DESC LIMIT $3;

-- by_two_labels as saas_app
-- tenant 1: 1
-- tenant 12: 12
-- tenant 300: 300
-- all tenants: 'bug', 'security', 25
SELECT "issue"."id", "issue"."tenant_id", "issue"."project_id", "issue"."reporter_id", "issue"."assignee_id", "issue"."parent_id", "issue"."status", "issue"."priority", "issue"."title", "issue"."custom", "issue"."estimate", "issue"."due_date", "issue"."created_at", "issue"."updated_at", "issue"."deleted_at" FROM "issue" INNER JOIN "issue_label" ON ("issue"."id" = "issue_label"."issue_id") INNER JOIN "label" ON ("issue_label"."label_id" = "label"."id") INNER JOIN "issue_label" T5 ON ("issue"."id" = T5."issue_id") INNER JOIN "label" T6 ON (T5."label_id" = T6."id") WHERE ("issue"."deleted_at" IS NULL AND "issue"."tenant_id" = $1 AND "label"."name" = $2 AND T6."name" = $3) ORDER BY "issue"."updated_at" DESC, "issue"."id" DESC LIMIT $4;

-- count_of_annotated as saas_app
-- tenant 1: 1
-- tenant 12: 12
-- tenant 300: 300
-- all tenants: 5
SELECT COUNT(*) FROM (SELECT "issue"."id" AS "col1" FROM "issue" LEFT OUTER JOIN "comment" ON ("issue"."id" = "comment"."issue_id") WHERE ("issue"."deleted_at" IS NULL AND "issue"."tenant_id" = $1) GROUP BY 1 HAVING COUNT("comment"."id") >= $2) subquery;

-- customer_balances as saas_app
-- tenant 1: 1
-- tenant 12: 12
-- tenant 300: 300
-- all tenants: 0, 25
SELECT "customer"."id", "customer"."tenant_id", "customer"."name", "customer"."country", "customer"."deleted_at", ((SELECT SUM(U0."total") AS "s" FROM "invoice" U0 WHERE U0."customer_id" = ("customer"."id") GROUP BY U0."customer_id") - (SELECT SUM(U0."amount") AS "s" FROM "payment" U0 INNER JOIN "invoice" U1 ON (U0."invoice_id" = U1."id") WHERE U1."customer_id" = ("customer"."id") GROUP BY U1."customer_id")) AS "due" FROM "customer" WHERE ("customer"."deleted_at" IS NULL AND "customer"."tenant_id" = $1 AND ((SELECT SUM(U0."total") AS "s" FROM "invoice" U0 WHERE U0."customer_id" = ("customer"."id") GROUP BY U0."customer_id") - (SELECT SUM(U0."amount") AS "s" FROM "payment" U0 INNER JOIN "invoice" U1 ON (U0."invoice_id" = U1."id") WHERE U1."customer_id" = ("customer"."id") GROUP BY U1."customer_id")) > $2) ORDER BY 6 DESC, "customer"."id" ASC LIMIT $3;

-- dash_active_users as saas_app
-- tenant 1: 1
-- tenant 12: 12
-- tenant 300: 300
-- all tenants: '2026-11-27'
SELECT ("event"."created_at" AT TIME ZONE 'UTC')::date AS "d", COUNT(DISTINCT "event"."account_id") AS "n" FROM "event" WHERE (("event"."created_at" AT TIME ZONE 'UTC')::date >= $2::date AND "event"."tenant_id" = $1) GROUP BY 1 ORDER BY 1 ASC;

-- dash_status as saas_app
-- tenant 1: 1
-- tenant 12: 12
-- tenant 300: 300
SELECT "issue"."status", COUNT(*) AS "n" FROM "issue" WHERE ("issue"."deleted_at" IS NULL AND "issue"."tenant_id" = $1) GROUP BY "issue"."status" ORDER BY "issue"."status" ASC;

-- dz_customers as saas_app
-- tenant 1: 1
-- tenant 12: 12
-- tenant 300: 300
-- all tenants: 3, 20
select "customer"."id", "customer"."tenant_id", "customer"."name", "customer_invoices"."data" as "invoices" from "customer" "customer" left join lateral (select coalesce(json_agg(json_build_array("customer_invoices"."id", "customer_invoices"."tenant_id", "customer_invoices"."customer_id", "customer_invoices"."status", "customer_invoices"."issued_on", "customer_invoices"."total", "customer_invoices_lines"."data") order by "customer_invoices"."id" desc), '[]'::json) as "data" from (select * from "invoice" "customer_invoices" where "customer_invoices"."customer_id" = "customer"."id" order by "customer_invoices"."id" desc limit $2) "customer_invoices" left join lateral (select coalesce(json_agg(json_build_array("customer_invoices_lines"."id", "customer_invoices_lines"."tenant_id", "customer_invoices_lines"."invoice_id", "customer_invoices_lines"."sku", "customer_invoices_lines"."quantity") order by "customer_invoices_lines"."id"), '[]'::json) as "data" from (select * from "invoice_line" "customer_invoices_lines" where "customer_invoices_lines"."invoice_id" = "customer_invoices"."id" order by "customer_invoices_lines"."id") "customer_invoices_lines") "customer_invoices_lines" on true) "customer_invoices" on true where "customer"."tenant_id" = $1 order by "customer"."name" limit $3;

-- dz_grouped_join as saas_app
-- tenant 1: 1
-- tenant 12: 12
-- tenant 300: 300
-- all tenants: 25
select "issue"."id", "issue"."title", "n" from "issue" left join (select "issue_id", count(*) as "n" from "comment" group by "comment"."issue_id") "n" on "n"."issue_id" = "issue"."id" where ("issue"."tenant_id" = $1 and "issue"."deleted_at" is null) order by "issue"."updated_at" desc, "issue"."id" desc limit $2;

-- dz_issue_detail as saas_app
-- tenant 1: 249995
-- tenant 12: 249753
-- tenant 300: 228831
-- all tenants: 1, 1, 1, 1, 1, 1
select "issue"."id", "issue"."tenant_id", "issue"."project_id", "issue"."assignee_id", "issue"."title", "issue"."status", "issue"."custom", "issue"."updated_at", "issue"."deleted_at", "issue_project"."data" as "project", "issue_assignee"."data" as "assignee", "issue_labels"."data" as "labels", "issue_comments"."data" as "comments" from "issue" "issue" left join lateral (select json_build_array("issue_project"."id", "issue_project"."tenant_id", "issue_project"."team_id", "issue_project"."owner_id", "issue_project"."name", "issue_project"."archived", "issue_project"."deleted_at", "issue_project_team"."data") as "data" from (select * from "project" "issue_project" where "issue_project"."id" = "issue"."project_id" limit $2) "issue_project" left join lateral (select json_build_array("issue_project_team"."id", "issue_project_team"."tenant_id", "issue_project_team"."name") as "data" from (select * from "team" "issue_project_team" where "issue_project_team"."id" = "issue_project"."team_id" limit $3) "issue_project_team") "issue_project_team" on true) "issue_project" on true left join lateral (select json_build_array("issue_assignee"."id", "issue_assignee"."tenant_id", "issue_assignee"."name", "issue_assignee"."email") as "data" from (select * from "account" "issue_assignee" where "issue_assignee"."id" = "issue"."assignee_id" limit $4) "issue_assignee") "issue_assignee" on true left join lateral (select coalesce(json_agg(json_build_array("issue_labels"."id", "issue_labels"."tenant_id", "issue_labels"."issue_id", "issue_labels"."label_id", "issue_labels_label"."data") order by "issue_labels"."id"), '[]'::json) as "data" from (select * from "issue_label" "issue_labels" where "issue_labels"."issue_id" = "issue"."id" order by "issue_labels"."id") "issue_labels" left join lateral (select json_build_array("issue_labels_label"."id", "issue_labels_label"."tenant_id", "issue_labels_label"."name") as "data" from (select * from "label" "issue_labels_label" where "issue_labels_label"."id" = "issue_labels"."label_id" limit $5) "issue_labels_label") "issue_labels_label" on true) "issue_labels" on true left join lateral (select coalesce(json_agg(json_build_array("issue_comments"."id", "issue_comments"."tenant_id", "issue_comments"."issue_id", "issue_comments"."author_id", "issue_comments"."body", "issue_comments"."created_at", "issue_comments_author"."data") order by "issue_comments"."created_at" asc), '[]'::json) as "data" from (select * from "comment" "issue_comments" where "issue_comments"."issue_id" = "issue"."id" order by "issue_comments"."created_at" asc) "issue_comments" left join lateral (select json_build_array("issue_comments_author"."id", "issue_comments_author"."tenant_id", "issue_comments_author"."name", "issue_comments_author"."email") as "data" from (select * from "account" "issue_comments_author" where "issue_comments_author"."id" = "issue_comments"."author_id" limit $6) "issue_comments_author") "issue_comments_author" on true) "issue_comments" on true where "issue"."id" = $1 limit $7;

-- dz_issue_list as saas_app
-- tenant 1: 1
-- tenant 12: 12
-- tenant 300: 300
-- all tenants: 1, 1, 1, 25
select "issue"."id", "issue"."tenant_id", "issue"."project_id", "issue"."assignee_id", "issue"."title", "issue"."status", "issue"."custom", "issue"."updated_at", "issue"."deleted_at", "issue_project"."data" as "project", "issue_assignee"."data" as "assignee", "issue_labels"."data" as "labels" from "issue" "issue" left join lateral (select json_build_array("issue_project"."id", "issue_project"."tenant_id", "issue_project"."team_id", "issue_project"."owner_id", "issue_project"."name", "issue_project"."archived", "issue_project"."deleted_at") as "data" from (select * from "project" "issue_project" where "issue_project"."id" = "issue"."project_id" limit $2) "issue_project") "issue_project" on true left join lateral (select json_build_array("issue_assignee"."id", "issue_assignee"."tenant_id", "issue_assignee"."name", "issue_assignee"."email") as "data" from (select * from "account" "issue_assignee" where "issue_assignee"."id" = "issue"."assignee_id" limit $3) "issue_assignee") "issue_assignee" on true left join lateral (select coalesce(json_agg(json_build_array("issue_labels"."id", "issue_labels"."tenant_id", "issue_labels"."issue_id", "issue_labels"."label_id", "issue_labels_label"."data") order by "issue_labels"."id"), '[]'::json) as "data" from (select * from "issue_label" "issue_labels" where "issue_labels"."issue_id" = "issue"."id" order by "issue_labels"."id") "issue_labels" left join lateral (select json_build_array("issue_labels_label"."id", "issue_labels_label"."tenant_id", "issue_labels_label"."name") as "data" from (select * from "label" "issue_labels_label" where "issue_labels_label"."id" = "issue_labels"."label_id" limit $4) "issue_labels_label") "issue_labels_label" on true) "issue_labels" on true where ("issue"."tenant_id" = $1 and "issue"."deleted_at" is null) order by "issue"."updated_at" desc, "issue"."id" desc limit $5;

-- dz_issue_list_comments as saas_app
-- tenant 1: 1
-- tenant 12: 12
-- tenant 300: 300
-- all tenants: 3, 1, 25
select "issue"."id", "issue"."tenant_id", "issue"."project_id", "issue"."assignee_id", "issue"."title", "issue"."status", "issue"."custom", "issue"."updated_at", "issue"."deleted_at", "issue_comments"."data" as "comments" from "issue" "issue" left join lateral (select coalesce(json_agg(json_build_array("issue_comments"."id", "issue_comments"."tenant_id", "issue_comments"."issue_id", "issue_comments"."author_id", "issue_comments"."body", "issue_comments"."created_at", "issue_comments_author"."data") order by "issue_comments"."created_at" desc), '[]'::json) as "data" from (select * from "comment" "issue_comments" where "issue_comments"."issue_id" = "issue"."id" order by "issue_comments"."created_at" desc limit $2) "issue_comments" left join lateral (select json_build_array("issue_comments_author"."id", "issue_comments_author"."tenant_id", "issue_comments_author"."name", "issue_comments_author"."email") as "data" from (select * from "account" "issue_comments_author" where "issue_comments_author"."id" = "issue_comments"."author_id" limit $3) "issue_comments_author") "issue_comments_author" on true) "issue_comments" on true where ("issue"."tenant_id" = $1 and "issue"."deleted_at" is null) order by "issue"."updated_at" desc, "issue"."id" desc limit $4;

-- dz_unpaid as saas_app
-- tenant 1: 1
-- tenant 12: 12
-- tenant 300: 300
-- all tenants: 'sent', 20
select "customer"."name", sum("invoice"."total") from "invoice" inner join "customer" on "customer"."id" = "invoice"."customer_id" where ("invoice"."tenant_id" = $1 and "invoice"."status" = $2 and not exists (select 1 from "payment" where "payment"."invoice_id" = "invoice"."id")) group by "customer"."id" order by sum("invoice"."total") desc, "customer"."id" limit $3;

-- exclude_label as saas_app
-- tenant 1: 1
-- tenant 12: 12
-- tenant 300: 300
-- all tenants: 'open', 'in_progress', 'blocked', 'wontfix', 25
SELECT "issue"."id", "issue"."tenant_id", "issue"."project_id", "issue"."reporter_id", "issue"."assignee_id", "issue"."parent_id", "issue"."status", "issue"."priority", "issue"."title", "issue"."custom", "issue"."estimate", "issue"."due_date", "issue"."created_at", "issue"."updated_at", "issue"."deleted_at" FROM "issue" WHERE ("issue"."deleted_at" IS NULL AND "issue"."tenant_id" = $1 AND "issue"."status" IN ($2, $3, $4) AND NOT (EXISTS(SELECT 1 AS "a" FROM "issue_label" U1 INNER JOIN "label" U2 ON (U1."label_id" = U2."id") WHERE (U2."name" = $5 AND U1."issue_id" = ("issue"."id")) LIMIT 1))) ORDER BY "issue"."updated_at" DESC, "issue"."id" DESC LIMIT $6;

-- invoice_list_1 as saas_app
-- tenant 1: 1
-- tenant 12: 12
-- tenant 300: 300
-- all tenants: 25
SELECT "invoice"."id", "invoice"."tenant_id", "invoice"."customer_id", "invoice"."status", "invoice"."issued_on", "invoice"."total", "customer"."id", "customer"."tenant_id", "customer"."name", "customer"."country", "customer"."deleted_at" FROM "invoice" INNER JOIN "customer" ON ("invoice"."customer_id" = "customer"."id") WHERE "invoice"."tenant_id" = $1 ORDER BY "invoice"."issued_on" DESC, "invoice"."id" DESC LIMIT $2;

-- involving_me as saas_app
-- tenant 1: 1, 23
-- tenant 12: 12, 9048
-- tenant 300: 300, 15200
-- all tenants: 25
SELECT "issue"."id", "issue"."tenant_id", "issue"."project_id", "issue"."reporter_id", "issue"."assignee_id", "issue"."parent_id", "issue"."status", "issue"."priority", "issue"."title", "issue"."custom", "issue"."estimate", "issue"."due_date", "issue"."created_at", "issue"."updated_at", "issue"."deleted_at" FROM "issue" WHERE ("issue"."deleted_at" IS NULL AND "issue"."tenant_id" = $1 AND ("issue"."assignee_id" = $2 OR "issue"."reporter_id" = $2 OR "issue"."id" IN (SELECT U0."issue_id" FROM "comment" U0 WHERE U0."author_id" = $2))) ORDER BY "issue"."updated_at" DESC, "issue"."id" DESC LIMIT $3;

-- issue_comments as saas_app
-- tenant 1: 247058
-- tenant 12: 246761
-- tenant 300: 246122
-- all tenants: 50
SELECT "comment"."id", "comment"."tenant_id", "comment"."issue_id", "comment"."author_id", "comment"."body", "comment"."created_at", "comment"."deleted_at", "account"."id", "account"."tenant_id", "account"."email", "account"."name", "account"."role", "account"."is_active", "account"."last_login", "account"."deleted_at" FROM "comment" INNER JOIN "account" ON ("comment"."author_id" = "account"."id") WHERE ("comment"."deleted_at" IS NULL AND "comment"."issue_id" = $1) ORDER BY "comment"."created_at" ASC, "comment"."id" ASC LIMIT $2;

-- issue_detail as saas_app
-- tenant 1: 247058
-- tenant 12: 246761
-- tenant 300: 246122
-- all tenants: 21
SELECT "issue"."id", "issue"."tenant_id", "issue"."project_id", "issue"."reporter_id", "issue"."assignee_id", "issue"."parent_id", "issue"."status", "issue"."priority", "issue"."title", "issue"."custom", "issue"."estimate", "issue"."due_date", "issue"."created_at", "issue"."updated_at", "issue"."deleted_at", "project"."id", "project"."tenant_id", "project"."team_id", "project"."owner_id", "project"."name", "project"."is_public", "project"."archived", "project"."deleted_at", "team"."id", "team"."tenant_id", "team"."name", "account"."id", "account"."tenant_id", "account"."email", "account"."name", "account"."role", "account"."is_active", "account"."last_login", "account"."deleted_at", T5."id", T5."tenant_id", T5."email", T5."name", T5."role", T5."is_active", T5."last_login", T5."deleted_at", T6."id", T6."tenant_id", T6."project_id", T6."reporter_id", T6."assignee_id", T6."parent_id", T6."status", T6."priority", T6."title", T6."custom", T6."estimate", T6."due_date", T6."created_at", T6."updated_at", T6."deleted_at" FROM "issue" INNER JOIN "project" ON ("issue"."project_id" = "project"."id") INNER JOIN "team" ON ("project"."team_id" = "team"."id") INNER JOIN "account" ON ("issue"."reporter_id" = "account"."id") LEFT OUTER JOIN "account" T5 ON ("issue"."assignee_id" = T5."id") LEFT OUTER JOIN "issue" T6 ON ("issue"."parent_id" = T6."id") WHERE "issue"."id" = $1 LIMIT $2;

-- issue_labels as saas_app
-- tenant 1: 247058
-- tenant 12: 246761
-- tenant 300: 246122
SELECT "label"."id", "label"."tenant_id", "label"."name" FROM "label" INNER JOIN "issue_label" ON ("label"."id" = "issue_label"."label_id") WHERE "issue_label"."issue_id" = $1 ORDER BY "label"."name" ASC;

-- issue_list as saas_app
-- tenant 1: 1
-- tenant 12: 12
-- tenant 300: 300
-- all tenants: 25
SELECT "issue"."id", "issue"."tenant_id", "issue"."project_id", "issue"."reporter_id", "issue"."assignee_id", "issue"."parent_id", "issue"."status", "issue"."priority", "issue"."title", "issue"."custom", "issue"."estimate", "issue"."due_date", "issue"."created_at", "issue"."updated_at", "issue"."deleted_at", "project"."id", "project"."tenant_id", "project"."team_id", "project"."owner_id", "project"."name", "project"."is_public", "project"."archived", "project"."deleted_at", "account"."id", "account"."tenant_id", "account"."email", "account"."name", "account"."role", "account"."is_active", "account"."last_login", "account"."deleted_at", T5."id", T5."tenant_id", T5."email", T5."name", T5."role", T5."is_active", T5."last_login", T5."deleted_at" FROM "issue" INNER JOIN "project" ON ("issue"."project_id" = "project"."id") INNER JOIN "account" ON ("issue"."reporter_id" = "account"."id") LEFT OUTER JOIN "account" T5 ON ("issue"."assignee_id" = T5."id") WHERE ("issue"."deleted_at" IS NULL AND "issue"."tenant_id" = $1) ORDER BY "issue"."updated_at" DESC, "issue"."id" DESC LIMIT $2;

-- issue_list_count as saas_app
-- tenant 1: 1
-- tenant 12: 12
-- tenant 300: 300
-- all tenants: 'open', 'in_progress', 'blocked'
SELECT COUNT(*) AS "__count" FROM "issue" INNER JOIN "project" ON ("issue"."project_id" = "project"."id") WHERE ("issue"."deleted_at" IS NULL AND "issue"."tenant_id" = $1 AND NOT "project"."archived" AND "issue"."status" IN ($2, $3, $4));

-- issue_list_page40 as saas_app
-- tenant 1: 1
-- tenant 12: 12
-- tenant 300: 300
-- all tenants: 25, 975
SELECT "issue"."id", "issue"."tenant_id", "issue"."project_id", "issue"."reporter_id", "issue"."assignee_id", "issue"."parent_id", "issue"."status", "issue"."priority", "issue"."title", "issue"."custom", "issue"."estimate", "issue"."due_date", "issue"."created_at", "issue"."updated_at", "issue"."deleted_at", "project"."id", "project"."tenant_id", "project"."team_id", "project"."owner_id", "project"."name", "project"."is_public", "project"."archived", "project"."deleted_at", "account"."id", "account"."tenant_id", "account"."email", "account"."name", "account"."role", "account"."is_active", "account"."last_login", "account"."deleted_at", T5."id", T5."tenant_id", T5."email", T5."name", T5."role", T5."is_active", T5."last_login", T5."deleted_at" FROM "issue" INNER JOIN "project" ON ("issue"."project_id" = "project"."id") INNER JOIN "account" ON ("issue"."reporter_id" = "account"."id") LEFT OUTER JOIN "account" T5 ON ("issue"."assignee_id" = T5."id") WHERE ("issue"."deleted_at" IS NULL AND "issue"."tenant_id" = $1) ORDER BY "issue"."updated_at" DESC, "issue"."id" DESC LIMIT $2 OFFSET $3;

-- issue_list_prefetch_1 as saas_app
-- tenant 1: 1
-- tenant 12: 12
-- tenant 300: 300
-- all tenants: 25
SELECT "issue"."id", "issue"."tenant_id", "issue"."project_id", "issue"."reporter_id", "issue"."assignee_id", "issue"."parent_id", "issue"."status", "issue"."priority", "issue"."title", "issue"."custom", "issue"."estimate", "issue"."due_date", "issue"."created_at", "issue"."updated_at", "issue"."deleted_at" FROM "issue" WHERE ("issue"."deleted_at" IS NULL AND "issue"."tenant_id" = $1) ORDER BY "issue"."updated_at" DESC, "issue"."id" DESC LIMIT $2;

-- issue_list_prefetch_2 as saas_app
-- tenant 1: 249995, 249992, 249990, 249989, 249988, 249986, 249985, 249984, 249982, 249977, 249973, 249969, 249965, 249963, 249956, 249953, 249950, 249943, 249939, 249933, 249923, 249922, 249920, 249916, 249908
-- tenant 12: 249938, 249520, 249482, 249253, 249000, 248989, 248960, 248948, 248893, 248696, 248164, 248156, 247774, 247617, 247416, 246846, 246377, 246013, 245821, 245244, 244907, 244892, 244863, 244702, 244690
-- tenant 300: 246122, 237655, 237306, 228831, 229642, 228779, 215208, 225081, 221638, 207737, 210704, 207854, 205450, 199859, 200136, 198868, 196506, 195632, 187793, 186787, 181465, 174010, 181975, 181512, 171489
SELECT ("issue_label"."issue_id") AS "_prefetch_related_val_issue_id", "label"."id", "label"."tenant_id", "label"."name" FROM "label" INNER JOIN "issue_label" ON ("label"."id" = "issue_label"."label_id") WHERE "issue_label"."issue_id" IN ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18, $19, $20, $21, $22, $23, $24, $25);

-- latest_invoice_each as saas_app
-- tenant 1: 1
-- tenant 12: 12
-- tenant 300: 300
-- all tenants: 50
SELECT DISTINCT ON ("invoice"."customer_id") "invoice"."id", "invoice"."tenant_id", "invoice"."customer_id", "invoice"."status", "invoice"."issued_on", "invoice"."total" FROM "invoice" WHERE "invoice"."tenant_id" = $1 ORDER BY "invoice"."customer_id" ASC, "invoice"."issued_on" DESC, "invoice"."id" DESC LIMIT $2;

-- list_count_join as saas_app
-- tenant 1: 1
-- tenant 12: 12
-- tenant 300: 300
-- all tenants: 25
SELECT "issue"."id", "issue"."tenant_id", "issue"."project_id", "issue"."reporter_id", "issue"."assignee_id", "issue"."parent_id", "issue"."status", "issue"."priority", "issue"."title", "issue"."custom", "issue"."estimate", "issue"."due_date", "issue"."created_at", "issue"."updated_at", "issue"."deleted_at", COUNT("comment"."id") AS "n" FROM "issue" LEFT OUTER JOIN "comment" ON ("issue"."id" = "comment"."issue_id") WHERE ("issue"."deleted_at" IS NULL AND "issue"."tenant_id" = $1) GROUP BY "issue"."id" ORDER BY "issue"."updated_at" DESC, "issue"."id" DESC LIMIT $2;

-- list_label_array as saas_app
-- tenant 1: 1, 5
-- tenant 12: 12, 1826
-- tenant 300: 300, 3451
-- all tenants: 'open', 'in_progress', 'blocked', 25
SELECT "issue"."id", "issue"."tenant_id", "issue"."project_id", "issue"."reporter_id", "issue"."assignee_id", "issue"."parent_id", "issue"."status", "issue"."priority", "issue"."title", "issue"."custom", "issue"."estimate", "issue"."due_date", "issue"."created_at", "issue"."updated_at", "issue"."deleted_at", ARRAY_AGG(DISTINCT "label"."name" ) AS "ls" FROM "issue" LEFT OUTER JOIN "issue_label" ON ("issue"."id" = "issue_label"."issue_id") LEFT OUTER JOIN "label" ON ("issue_label"."label_id" = "label"."id") WHERE ("issue"."deleted_at" IS NULL AND "issue"."tenant_id" = $1 AND "issue"."project_id" = $2 AND "issue"."status" IN ($3, $4, $5)) GROUP BY "issue"."id" ORDER BY "issue"."updated_at" DESC, "issue"."id" DESC LIMIT $6;

-- list_two_counts_distinct as saas_app
-- tenant 1: 1, 5
-- tenant 12: 12, 1826
-- tenant 300: 300, 3451
-- all tenants: 25
SELECT "issue"."id", "issue"."tenant_id", "issue"."project_id", "issue"."reporter_id", "issue"."assignee_id", "issue"."parent_id", "issue"."status", "issue"."priority", "issue"."title", "issue"."custom", "issue"."estimate", "issue"."due_date", "issue"."created_at", "issue"."updated_at", "issue"."deleted_at", COUNT(DISTINCT "comment"."id") AS "n", COUNT(DISTINCT "issue_label"."label_id") AS "l" FROM "issue" LEFT OUTER JOIN "comment" ON ("issue"."id" = "comment"."issue_id") LEFT OUTER JOIN "issue_label" ON ("issue"."id" = "issue_label"."issue_id") WHERE ("issue"."deleted_at" IS NULL AND "issue"."tenant_id" = $1 AND "issue"."project_id" = $2) GROUP BY "issue"."id" ORDER BY "issue"."updated_at" DESC, "issue"."id" DESC LIMIT $3;

-- login as saas_app
-- tenant 1: 'user23@t1.example', 1
-- tenant 12: 'user9048@t12.example', 12
-- tenant 300: 'user15200@t300.example', 300
SELECT "account"."id", "account"."tenant_id", "account"."email", "account"."name", "account"."role", "account"."is_active", "account"."last_login", "account"."deleted_at", "tenant"."id", "tenant"."plan_id", "tenant"."name", "tenant"."region", "tenant"."settings", "tenant"."created_at", "plan"."id", "plan"."name", "plan"."price", "plan"."seats" FROM "account" INNER JOIN "tenant" ON ("account"."tenant_id" = "tenant"."id") INNER JOIN "plan" ON ("tenant"."plan_id" = "plan"."id") WHERE ("account"."email" = $1 AND "account"."tenant_id" = $2);

-- member_issues_in as saas_app
-- tenant 1: 1, 23
-- tenant 12: 12, 9048
-- tenant 300: 300, 15200
-- all tenants: 25
SELECT "issue"."id", "issue"."tenant_id", "issue"."project_id", "issue"."reporter_id", "issue"."assignee_id", "issue"."parent_id", "issue"."status", "issue"."priority", "issue"."title", "issue"."custom", "issue"."estimate", "issue"."due_date", "issue"."created_at", "issue"."updated_at", "issue"."deleted_at", "project"."id", "project"."tenant_id", "project"."team_id", "project"."owner_id", "project"."name", "project"."is_public", "project"."archived", "project"."deleted_at" FROM "issue" INNER JOIN "project" ON ("issue"."project_id" = "project"."id") WHERE ("issue"."deleted_at" IS NULL AND "issue"."tenant_id" = $1 AND "issue"."project_id" IN (SELECT U0."project_id" FROM "project_member" U0 WHERE U0."account_id" = $2)) ORDER BY "issue"."updated_at" DESC, "issue"."id" DESC LIMIT $3;

-- my_issues as saas_app
-- tenant 1: 1, 23
-- tenant 12: 12, 9048
-- tenant 300: 300, 15200
-- all tenants: 'open', 'in_progress', 'blocked', 25
SELECT "issue"."id", "issue"."tenant_id", "issue"."project_id", "issue"."reporter_id", "issue"."assignee_id", "issue"."parent_id", "issue"."status", "issue"."priority", "issue"."title", "issue"."custom", "issue"."estimate", "issue"."due_date", "issue"."created_at", "issue"."updated_at", "issue"."deleted_at", "project"."id", "project"."tenant_id", "project"."team_id", "project"."owner_id", "project"."name", "project"."is_public", "project"."archived", "project"."deleted_at" FROM "issue" INNER JOIN "project" ON ("issue"."project_id" = "project"."id") WHERE ("issue"."deleted_at" IS NULL AND "issue"."tenant_id" = $1 AND "issue"."assignee_id" = $2 AND "project"."deleted_at" IS NULL AND "issue"."status" IN ($3, $4, $5)) ORDER BY "issue"."priority" ASC, "issue"."id" DESC LIMIT $6;

-- notifications as saas_app
-- tenant 1: 23
-- tenant 12: 9048
-- tenant 300: 15200
-- all tenants: 20
SELECT "notification"."id", "notification"."tenant_id", "notification"."account_id", "notification"."issue_id", "notification"."created_at", "notification"."read_at", "issue"."id", "issue"."tenant_id", "issue"."project_id", "issue"."reporter_id", "issue"."assignee_id", "issue"."parent_id", "issue"."status", "issue"."priority", "issue"."title", "issue"."custom", "issue"."estimate", "issue"."due_date", "issue"."created_at", "issue"."updated_at", "issue"."deleted_at", "project"."id", "project"."tenant_id", "project"."team_id", "project"."owner_id", "project"."name", "project"."is_public", "project"."archived", "project"."deleted_at" FROM "notification" INNER JOIN "issue" ON ("notification"."issue_id" = "issue"."id") INNER JOIN "project" ON ("issue"."project_id" = "project"."id") WHERE ("notification"."account_id" = $1 AND "issue"."deleted_at" IS NULL AND "notification"."read_at" IS NULL) ORDER BY "notification"."created_at" DESC, "notification"."id" ASC LIMIT $2;

-- prefetch_last3_comments_1 as saas_app
-- tenant 1: 1
-- tenant 12: 12
-- tenant 300: 300
-- all tenants: 25
SELECT "issue"."id", "issue"."tenant_id", "issue"."project_id", "issue"."reporter_id", "issue"."assignee_id", "issue"."parent_id", "issue"."status", "issue"."priority", "issue"."title", "issue"."custom", "issue"."estimate", "issue"."due_date", "issue"."created_at", "issue"."updated_at", "issue"."deleted_at" FROM "issue" WHERE ("issue"."deleted_at" IS NULL AND "issue"."tenant_id" = $1) ORDER BY "issue"."updated_at" DESC, "issue"."id" DESC LIMIT $2;

-- project_feed as saas_app
-- tenant 1: 5, 1
-- tenant 12: 1826, 12
-- tenant 300: 3451, 300
-- all tenants: '2026-11-27 00:00:00+00:00', 30
SELECT "event"."id", "event"."tenant_id", "event"."account_id", "event"."issue_id", "event"."kind", "event"."duration_ms", "event"."payload", "event"."created_at", "account"."id", "account"."tenant_id", "account"."email", "account"."name", "account"."role", "account"."is_active", "account"."last_login", "account"."deleted_at", "issue"."id", "issue"."tenant_id", "issue"."project_id", "issue"."reporter_id", "issue"."assignee_id", "issue"."parent_id", "issue"."status", "issue"."priority", "issue"."title", "issue"."custom", "issue"."estimate", "issue"."due_date", "issue"."created_at", "issue"."updated_at", "issue"."deleted_at" FROM "event" INNER JOIN "issue" ON ("event"."issue_id" = "issue"."id") INNER JOIN "account" ON ("event"."account_id" = "account"."id") WHERE ("event"."created_at" >= $3::timestamptz AND "issue"."project_id" = $1 AND "event"."tenant_id" = $2) ORDER BY "event"."created_at" DESC LIMIT $4;

-- project_list_counts as saas_app
-- tenant 1: 1
-- tenant 12: 12
-- tenant 300: 300
-- all tenants: 'open', 'in_progress', 'blocked', 20
SELECT "project"."id", "project"."tenant_id", "project"."team_id", "project"."owner_id", "project"."name", "project"."is_public", "project"."archived", "project"."deleted_at", COUNT("issue"."id") FILTER (WHERE "issue"."status" IN ($2, $3, $4)) AS "open", COUNT("issue"."id") AS "total" FROM "project" LEFT OUTER JOIN "issue" ON ("project"."id" = "issue"."project_id") WHERE ("project"."deleted_at" IS NULL AND "project"."tenant_id" = $1) GROUP BY "project"."id" ORDER BY "project"."name" ASC, "project"."id" ASC LIMIT $5;

-- project_list_subqueries as saas_app
-- tenant 1: 1
-- tenant 12: 12
-- tenant 300: 300
-- all tenants: 'open', 'in_progress', 'blocked', 'done', 20
SELECT "project"."id", "project"."tenant_id", "project"."team_id", "project"."owner_id", "project"."name", "project"."is_public", "project"."archived", "project"."deleted_at", COALESCE((SELECT COUNT(*) AS "n" FROM "issue" U0 WHERE (U0."deleted_at" IS NULL AND U0."project_id" = ("project"."id") AND U0."status" IN ($2, $3, $4)) GROUP BY U0."project_id"), 0) AS "open", COALESCE((SELECT COUNT(*) AS "n" FROM "issue" U0 WHERE (U0."deleted_at" IS NULL AND U0."project_id" = ("project"."id") AND U0."status" = $5) GROUP BY U0."project_id"), 0) AS "done", "account"."id", "account"."tenant_id", "account"."email", "account"."name", "account"."role", "account"."is_active", "account"."last_login", "account"."deleted_at" FROM "project" INNER JOIN "account" ON ("project"."owner_id" = "account"."id") WHERE ("project"."deleted_at" IS NULL AND "project"."tenant_id" = $1) ORDER BY "project"."name" ASC, "project"."id" ASC LIMIT $6;

-- recent_comments as saas_app
-- tenant 1: 5, 1
-- tenant 12: 1826, 12
-- tenant 300: 3451, 300
-- all tenants: 10
SELECT "comment"."id", "comment"."tenant_id", "comment"."issue_id", "comment"."author_id", "comment"."body", "comment"."created_at", "comment"."deleted_at", "issue"."id", "issue"."tenant_id", "issue"."project_id", "issue"."reporter_id", "issue"."assignee_id", "issue"."parent_id", "issue"."status", "issue"."priority", "issue"."title", "issue"."custom", "issue"."estimate", "issue"."due_date", "issue"."created_at", "issue"."updated_at", "issue"."deleted_at", "account"."id", "account"."tenant_id", "account"."email", "account"."name", "account"."role", "account"."is_active", "account"."last_login", "account"."deleted_at" FROM "comment" INNER JOIN "issue" ON ("comment"."issue_id" = "issue"."id") INNER JOIN "account" ON ("comment"."author_id" = "account"."id") WHERE ("comment"."deleted_at" IS NULL AND "issue"."project_id" = $1 AND "comment"."tenant_id" = $2) ORDER BY "comment"."created_at" DESC, "comment"."id" DESC LIMIT $3;

-- report_revenue as saas_app
-- tenant 1: 1
-- tenant 12: 12
-- tenant 300: 300
-- all tenants: '2026-01-01', '2026-12-31', 'paid'
SELECT "customer"."country", SUM(("invoice_line"."quantity" * "invoice_line"."unit_price")) AS "r" FROM "invoice_line" INNER JOIN "invoice" ON ("invoice_line"."invoice_id" = "invoice"."id") INNER JOIN "customer" ON ("invoice"."customer_id" = "customer"."id") WHERE ("invoice"."issued_on" BETWEEN $2::date AND $3::date AND "invoice"."status" = $4 AND "invoice_line"."tenant_id" = $1) GROUP BY "customer"."country" ORDER BY 2 DESC;

-- report_time_by_project as saas_app
-- tenant 1: 1
-- tenant 12: 12
-- tenant 300: 300
-- all tenants: '2026-10-01', 20
SELECT "project"."name", SUM("time_entry"."minutes") AS "m" FROM "time_entry" INNER JOIN "issue" ON ("time_entry"."issue_id" = "issue"."id") INNER JOIN "project" ON ("issue"."project_id" = "project"."id") WHERE ("time_entry"."billable" AND "time_entry"."day" >= $2::date AND "time_entry"."tenant_id" = $1) GROUP BY "project"."name" ORDER BY 2 DESC, "project"."name" ASC LIMIT $3;

-- report_top_per_project as saas_app
-- tenant 1: 1
-- tenant 12: 12
-- tenant 300: 300
-- all tenants: 'open', 3, 60
SELECT * FROM ( SELECT "issue"."id" AS "col1", "issue"."tenant_id" AS "col2", "issue"."project_id" AS "col3", "issue"."reporter_id" AS "col4", "issue"."assignee_id" AS "col5", "issue"."parent_id" AS "col6", "issue"."status" AS "col7", "issue"."priority" AS "col8", "issue"."title" AS "col9", "issue"."custom" AS "col10", "issue"."estimate" AS "col11", "issue"."due_date" AS "col12", "issue"."created_at" AS "col13", "issue"."updated_at" AS "col14", "issue"."deleted_at" AS "col15", ROW_NUMBER() OVER (PARTITION BY "issue"."project_id" ORDER BY "issue"."priority", "issue"."id") AS "r" FROM "issue" WHERE ("issue"."deleted_at" IS NULL AND "issue"."tenant_id" = $1 AND "issue"."status" = $2) ORDER BY "issue"."project_id" ASC, 16 ASC ) "qualify" WHERE "r" <= $3 ORDER BY "col3" ASC, 16 ASC LIMIT $4;

-- search_json as saas_app
-- tenant 1: 1
-- tenant 12: 12
-- tenant 300: 300
-- all tenants: '{"severity": "critical", "component": "printer"}', 25
SELECT "issue"."id", "issue"."tenant_id", "issue"."project_id", "issue"."reporter_id", "issue"."assignee_id", "issue"."parent_id", "issue"."status", "issue"."priority", "issue"."title", "issue"."custom", "issue"."estimate", "issue"."due_date", "issue"."created_at", "issue"."updated_at", "issue"."deleted_at", "account"."id", "account"."tenant_id", "account"."email", "account"."name", "account"."role", "account"."is_active", "account"."last_login", "account"."deleted_at" FROM "issue" LEFT OUTER JOIN "account" ON ("issue"."assignee_id" = "account"."id") WHERE ("issue"."deleted_at" IS NULL AND "issue"."tenant_id" = $1 AND "issue"."custom" @> $2::jsonb) ORDER BY "issue"."updated_at" DESC, "issue"."id" DESC LIMIT $3;

-- search_title as saas_app
-- tenant 1: 1
-- tenant 12: 12
-- tenant 300: 300
-- all tenants: '%kerberos%', 25
SELECT "issue"."id", "issue"."tenant_id", "issue"."project_id", "issue"."reporter_id", "issue"."assignee_id", "issue"."parent_id", "issue"."status", "issue"."priority", "issue"."title", "issue"."custom", "issue"."estimate", "issue"."due_date", "issue"."created_at", "issue"."updated_at", "issue"."deleted_at", "project"."id", "project"."tenant_id", "project"."team_id", "project"."owner_id", "project"."name", "project"."is_public", "project"."archived", "project"."deleted_at" FROM "issue" INNER JOIN "project" ON ("issue"."project_id" = "project"."id") WHERE ("issue"."deleted_at" IS NULL AND "issue"."tenant_id" = $1 AND UPPER("issue"."title"::text) LIKE UPPER($2)) ORDER BY "issue"."updated_at" DESC, "issue"."id" DESC LIMIT $3;

-- sort_by_assignee as saas_app
-- tenant 1: 1
-- tenant 12: 12
-- tenant 300: 300
-- all tenants: 'open', 'in_progress', 'blocked', 25
SELECT "issue"."id", "issue"."tenant_id", "issue"."project_id", "issue"."reporter_id", "issue"."assignee_id", "issue"."parent_id", "issue"."status", "issue"."priority", "issue"."title", "issue"."custom", "issue"."estimate", "issue"."due_date", "issue"."created_at", "issue"."updated_at", "issue"."deleted_at", "project"."id", "project"."tenant_id", "project"."team_id", "project"."owner_id", "project"."name", "project"."is_public", "project"."archived", "project"."deleted_at", "account"."id", "account"."tenant_id", "account"."email", "account"."name", "account"."role", "account"."is_active", "account"."last_login", "account"."deleted_at" FROM "issue" INNER JOIN "project" ON ("issue"."project_id" = "project"."id") LEFT OUTER JOIN "account" ON ("issue"."assignee_id" = "account"."id") WHERE ("issue"."deleted_at" IS NULL AND "issue"."tenant_id" = $1 AND "issue"."status" IN ($2, $3, $4)) ORDER BY "account"."name" ASC, "issue"."id" ASC LIMIT $5;

-- unanswered as saas_app
-- tenant 1: 1
-- tenant 12: 12
-- tenant 300: 300
-- all tenants: 'open'
SELECT COUNT(*) AS "__count" FROM "issue" LEFT OUTER JOIN "comment" ON ("issue"."id" = "comment"."issue_id") WHERE ("issue"."deleted_at" IS NULL AND "issue"."tenant_id" = $1 AND "comment"."id" IS NULL AND "issue"."status" = $2);

-- visible_issues_distinct as saas_app
-- tenant 1: 1, 23
-- tenant 12: 12, 9048
-- tenant 300: 300, 15200
-- all tenants: 25
SELECT DISTINCT "issue"."id", "issue"."tenant_id", "issue"."project_id", "issue"."reporter_id", "issue"."assignee_id", "issue"."parent_id", "issue"."status", "issue"."priority", "issue"."title", "issue"."custom", "issue"."estimate", "issue"."due_date", "issue"."created_at", "issue"."updated_at", "issue"."deleted_at" FROM "issue" INNER JOIN "project" ON ("issue"."project_id" = "project"."id") LEFT OUTER JOIN "project_member" ON ("project"."id" = "project_member"."project_id") WHERE ("issue"."deleted_at" IS NULL AND "issue"."tenant_id" = $1 AND ("project"."is_public" OR "project_member"."account_id" = $2)) ORDER BY "issue"."updated_at" DESC, "issue"."id" DESC LIMIT $3;

-- visible_issues_exists as saas_app
-- tenant 1: 1, 23
-- tenant 12: 12, 9048
-- tenant 300: 300, 15200
-- all tenants: 25
SELECT "issue"."id", "issue"."tenant_id", "issue"."project_id", "issue"."reporter_id", "issue"."assignee_id", "issue"."parent_id", "issue"."status", "issue"."priority", "issue"."title", "issue"."custom", "issue"."estimate", "issue"."due_date", "issue"."created_at", "issue"."updated_at", "issue"."deleted_at" FROM "issue" INNER JOIN "project" ON ("issue"."project_id" = "project"."id") WHERE ("issue"."deleted_at" IS NULL AND "issue"."tenant_id" = $1 AND ("project"."is_public" OR EXISTS(SELECT 1 AS "a" FROM "project_member" U0 WHERE (U0."account_id" = $2 AND U0."project_id" = ("issue"."project_id")) LIMIT 1))) ORDER BY "issue"."updated_at" DESC, "issue"."id" DESC LIMIT $3;

-- queue_depth as saas_staff
-- tenant 1:
-- all tenants: 'queued'
SELECT "job"."queue", "plan"."name", COUNT(*) AS "n", MIN("job"."run_at") AS "oldest" FROM "job" INNER JOIN "tenant" ON ("job"."tenant_id" = "tenant"."id") INNER JOIN "plan" ON ("tenant"."plan_id" = "plan"."id") WHERE "job"."state" = $1 GROUP BY "job"."queue", "plan"."name" ORDER BY "job"."queue" ASC, "plan"."name" ASC;

-- staff_events_by_plan as saas_staff
-- tenant 1:
-- all tenants: '2026-06-30 00:00:00+00:00'
SELECT "plan"."name", "event"."kind", COUNT(*) AS "n" FROM "event" INNER JOIN "tenant" ON ("event"."tenant_id" = "tenant"."id") INNER JOIN "plan" ON ("tenant"."plan_id" = "plan"."id") WHERE "event"."created_at" >= $1::timestamptz GROUP BY "plan"."name", "event"."kind" ORDER BY "plan"."name" ASC, "event"."kind" ASC;

-- staff_tenant_usage as saas_staff
-- tenant 1:
-- all tenants: '2026-11-27 00:00:00+00:00', 50
SELECT "tenant"."id", "tenant"."plan_id", "tenant"."name", "tenant"."region", "tenant"."settings", "tenant"."created_at", COALESCE((SELECT COUNT(*) AS "n" FROM "account" U0 WHERE U0."tenant_id" = ("tenant"."id") GROUP BY U0."tenant_id"), 0) AS "u", COALESCE((SELECT COUNT(*) AS "n" FROM "event" U0 WHERE (U0."created_at" >= $1::timestamptz AND U0."tenant_id" = ("tenant"."id")) GROUP BY U0."tenant_id"), 0) AS "e", "plan"."id", "plan"."name", "plan"."price", "plan"."seats" FROM "tenant" INNER JOIN "plan" ON ("tenant"."plan_id" = "plan"."id") ORDER BY 8 DESC, "tenant"."id" ASC LIMIT $2;

-- bulk_delete_notifications as saas_app
-- tenant 1: 23, 1
-- tenant 12: 9048, 12
-- tenant 300: 15200, 300
DELETE FROM "notification" WHERE "notification"."id" IN (SELECT U0."id" FROM "notification" U0 INNER JOIN "issue" U3 ON (U0."issue_id" = U3."id") INNER JOIN "project" U4 ON (U3."project_id" = U4."id") WHERE (U0."account_id" = $1 AND U0."tenant_id" = $2 AND (U3."deleted_at" IS NOT NULL OR U4."deleted_at" IS NOT NULL)));

-- queue_poll as saas_staff
-- tenant 1:
-- all tenants: 'mail', '2026-12-27 00:00:00+00:00', 'queued', 10
SELECT "job"."id", "job"."tenant_id", "job"."queue", "job"."state", "job"."priority", "job"."run_at", "job"."attempts", "job"."args", "tenant"."id", "tenant"."plan_id", "tenant"."name", "tenant"."region", "tenant"."settings", "tenant"."created_at" FROM "job" INNER JOIN "tenant" ON ("job"."tenant_id" = "tenant"."id") WHERE ("job"."queue" = $1 AND "job"."run_at" <= $2::timestamptz AND "job"."state" = $3) ORDER BY "job"."priority" DESC, "job"."run_at" ASC LIMIT $4 FOR UPDATE OF "job" SKIP LOCKED;
