# A fold that is open beside each kind of reader. None waits.
permutation force live write read f_begin fold read read_prepared f_commit read read_prepared
permutation force live write f_begin fold f_rollback read
permutation force live write r_snapshot write fold read r_commit read
permutation force live write r_serializable read fold read r_commit
permutation force live r_snapshot r_write write fold read r_savepoint r_write read r_undo read r_commit read

# A fold that is open beside each kind of writer. None waits.
permutation force live write f_begin fold write write_partition write_replica write_dimension copy read f_commit read fold read
permutation force live write f_begin fold w_snapshot write f_commit w_commit read fold read
permutation force live write f_begin fold w_serializable write w_commit read f_commit read

# Writers that are open during a fold, which does not wait for them.
permutation force live w_begin write o_begin o_write fold o_commit read fold w_commit read fold read
permutation force live w_begin write_dimension o_write fold w_rollback read

# One fold waits for another. One with an older snapshot leaves the view alone.
permutation force live write f_begin fold write o_fold f_commit read
permutation force live write f_snapshot write o_fold write fold f_commit read
permutation force live write r_snapshot r_write write r_fold read r_write read r_commit read

# A REFRESH whose snapshot is older than a fold, or than a write.
permutation force live o_begin write o_fold refresh write o_commit read fold read
permutation force live f_snapshot write o_fold refresh f_commit read refresh read
permutation force live w_begin write refresh_concurrently w_commit read

# A full log. The REFRESH waits for a writer that has skipped it, and later writers do not wait for the REFRESH.
permutation force live w_small_log write_partition w_usual_log read w_begin write refresh o_write w_commit read
permutation force live w_small_log write_partition w_usual_log f_begin refresh write f_commit read

# DDL, and a snapshot from before it.
permutation force live r_snapshot attach read r_commit read refresh write_attached read
permutation force live detach write_detached refresh write_detached read
permutation force live read write_untracked read refresh read
