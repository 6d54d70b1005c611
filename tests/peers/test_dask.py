"""Under `parallel_config`, a sweep runs on a Dask cluster unchanged."""

from distributed import Client, LocalCluster
from joblib import parallel_config

from backprop_engine.debugging import rankings
from backprop_engine.debugging.sweep import Sweep
from backprop_engine.sources import Source


def test_a_sweep_on_a_local_cluster_gives_the_same_table():
    here, there = (Sweep(Source("iris").open(), ["lr=0.01,0.1,1e308"], seeds=2) for _ in range(2))
    list(here.train(jobs=1))
    cluster = LocalCluster(n_workers=2, threads_per_worker=1, dashboard_address=None)
    with cluster, Client(cluster) as client, parallel_config(backend="dask"):
        assert len(list(there.train())) == 6
        executed = client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert sum(executed.values()) > 0
    assert rankings.csv_text(there) == rankings.csv_text(here)
