# A reader's own write, and one that it takes back.
permutation r_begin read_prepared r_savepoint r_write read read_prepared r_undo read_prepared r_commit

# A write before and after the reader's own REFRESH.
permutation r_begin r_write r_refresh read r_write read r_commit read
permutation r_begin r_write r_savepoint r_refresh r_undo read r_commit read

# REPEATABLE READ keeps the view for as long as its snapshot sees no write. READ COMMITTED does not.
permutation r_snapshot read write read read_prepared r_commit read_prepared
permutation r_begin read_prepared write read_prepared r_commit

# SERIALIZABLE reads the tables, with a plan from before too.
permutation read_prepared r_serializable read read_prepared r_commit

# Writers neither wait for one another nor fail, and each counts on its own.
permutation write refresh w_begin o_begin write o_write w_commit refresh read o_commit read
permutation write w_snapshot o_write refresh write w_commit read

# Enabling waits for a writer that its new triggers would miss.
permutation disable w_begin write enable w_commit read
permutation read_prepared disable write read_prepared
