permutation read_prepared copy read_prepared refresh read_prepared
permutation read_prepared write_partition read_prepared refresh read_prepared
permutation read_prepared write_dimension read_prepared refresh read_prepared
permutation read_prepared write_replica read_prepared refresh read_prepared
permutation read_prepared truncate read_prepared refresh read_prepared

# Every snapshot sees a TRUNCATE, and a partition that has come or gone.
permutation r_snapshot truncate read r_commit
permutation r_snapshot attach read r_commit
permutation r_snapshot detach read r_commit

# An attached partition is tracked from then on. A detached one is not, and is stale news when it comes back.
permutation read_prepared attach read_prepared refresh read_prepared write_attached read_prepared
permutation read_prepared detach read_prepared refresh write_detached read_prepared reattach read_prepared
permutation detach write_detached reattach read

# A partition that is attached after the snapshot of a REFRESH.
permutation f_snapshot attach refresh f_commit read refresh read

# A write while the triggers are off, seen by a reader that already holds its locks.
permutation r_begin read_prepared write_untracked read_prepared r_commit refresh read
