# A write before, and one after.
permutation read write read refresh read write read

# A write that is open throughout, and then commits or not. The REFRESH does not wait for it.
permutation w_begin write read refresh read w_commit read refresh read
permutation o_write w_begin write refresh read w_rollback read

# A write that commits after the REFRESH has taken its snapshot.
permutation write o_hold refresh write o_commit read refresh read
permutation f_snapshot write refresh f_commit read

# A write, and a reader, while the REFRESH is not yet committed.
permutation write f_begin refresh read write f_commit read
permutation write f_begin refresh f_rollback read

# A snapshot that is older than the REFRESH must not see its rows.
permutation r_snapshot write refresh read r_commit read
permutation write r_snapshot refresh read r_commit read

# A prepared plan.
permutation read_prepared write read_prepared refresh read_prepared write read_prepared
permutation read_prepared o_hold refresh read_prepared(refresh) write o_commit read_prepared
