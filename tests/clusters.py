"""A Dask cluster on 127.0.0.1, for the tests and the benchmark of batches."""

import subprocess
import sys
from contextlib import ExitStack, contextmanager

from distributed import Client, LocalCluster

HOST = "127.0.0.1"


@contextmanager
def cluster(folder, workers=2):
    """Yields its address and its worker processes, each in a folder of its own."""
    with ExitStack() as stack:
        local = LocalCluster(n_workers=0, processes=True, host=HOST, dashboard_address=f"{HOST}:0")
        address, processes = stack.enter_context(local).scheduler_address, []
        for number in range(workers):
            disk = folder / f"worker-{number}"
            disk.mkdir(parents=True)
            options = f"--host {HOST} --dashboard-address {HOST}:0 --no-dashboard --no-nanny"
            command = [sys.executable, "-m", "distributed.cli.dask_worker", address]
            command += [*options.split(), "--nthreads", "1", "--local-directory", str(disk)]
            started = subprocess.Popen(command, cwd=disk, stderr=subprocess.DEVNULL)
            processes.append(stack.enter_context(started))
            stack.callback(started.kill)
        with Client(address, set_as_default=False) as client:
            client.wait_for_workers(workers, timeout=120)
        yield address, processes
