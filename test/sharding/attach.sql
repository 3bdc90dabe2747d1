-- Makes the shard :name, whose socket is in :folder, a partition of both tables.
CREATE SERVER :name FOREIGN DATA WRAPPER postgres_fdw
  OPTIONS (host :folder, dbname 'postgres', async_capable 'true', use_remote_estimate 'true');
CREATE USER MAPPING FOR CURRENT_USER SERVER :name;
CREATE FOREIGN TABLE customers_:name PARTITION OF customers FOR VALUES FROM (:first) TO (:last + 1)
  SERVER :name OPTIONS (table_name 'customers');
CREATE FOREIGN TABLE orders_:name PARTITION OF orders FOR VALUES FROM (:first) TO (:last + 1)
  SERVER :name OPTIONS (table_name 'orders');
ANALYZE customers_:name, orders_:name;
