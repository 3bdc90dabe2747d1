"""The workloads by name. To add one, implement `bench.workload.Workload` and list it here."""

from bench.workload import Workload
from bench.workloads.slow import SlowCases
from bench.workloads.tpc import Tpc

_ALL: list[Workload] = [Tpc("tpch", generator="dbgen"), Tpc("tpcds", generator="dsdgen"), SlowCases()]

WORKLOADS = {workload.name: workload for workload in _ALL}
