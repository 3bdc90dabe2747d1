"""A small star for the tests of a view's upkeep: partitioned sales, and their shops."""


def shop_schema(sales: int, amounts: int) -> str:
    """Creates the extension and the tables, with that many sales and different amounts."""
    return f"""
        CREATE EXTENSION optimizer;
        CREATE TABLE shops (id int PRIMARY KEY, town int);
        CREATE TABLE sales (shop int, amount int) PARTITION BY HASH (shop);
        CREATE TABLE sales_0 PARTITION OF sales FOR VALUES WITH (MODULUS 2, REMAINDER 0);
        CREATE TABLE sales_1 PARTITION OF sales FOR VALUES WITH (MODULUS 2, REMAINDER 1);
        INSERT INTO shops SELECT g, g % 3 FROM generate_series(0, 9) g;
        INSERT INTO sales SELECT g % 10, g % {amounts} FROM generate_series(1, {sales}) g;
        ANALYZE;"""
