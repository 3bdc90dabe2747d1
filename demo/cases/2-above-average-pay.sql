-- about: Employees paid more than their department's average. With no index to use, the stock planner scans the whole
-- table once for every employee.
-- setup
CREATE TABLE employees (id int PRIMARY KEY, department int NOT NULL, salary int NOT NULL);
INSERT INTO employees SELECT g, g % 80, 30000 + g * 53 % 40009 FROM generate_series(1, 5000) g;
-- query
SELECT count(*), sum(e.salary)
FROM employees e
WHERE e.salary > (SELECT avg(x.salary) FROM employees x WHERE x.department = e.department);
