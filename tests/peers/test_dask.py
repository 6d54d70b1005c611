"""Under `parallel_config`, a sweep runs on a Dask cluster unchanged."""

from distributed import Client, LocalCluster
from joblib import parallel_config

import backprop_engine as bp


def test_a_sweep_on_a_local_cluster_gives_the_same_table():
    run, vary = bp.load("iris"), {"lr": [0.01, 0.1, 1e308]}
    here = run.sweep(vary, seeds=2, jobs=1)
    cluster = LocalCluster(n_workers=2, threads_per_worker=1, dashboard_address=None)
    with cluster, Client(cluster) as client, parallel_config(backend="dask"):
        there = run.sweep(vary, seeds=2)
        executed = client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert sum(executed.values()) > 0
    assert there.csv() == here.csv() and len(here.csv().splitlines()) == 7
