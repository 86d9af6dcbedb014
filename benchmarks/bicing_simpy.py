"""WoTSim's scenario A in SimPy, with the same chains and constants as the example `bicing`.

Usage: python -m benchmarks.bicing_simpy FOLDER. Rows are gathered in typed arrays and written to
Parquet at the end, which is the quickest way that we know of. It stores less than dwellsim does.
"""

import gc
import random
import sys
import time
from array import array

import pyarrow as pa
import pyarrow.parquet as pq
import simpy

ARRIVAL, DEPARTURE, DISCONNECTION, RECONNECTION, FAILURE, REPAIR, REFUSAL = range(7)


def simulate(seconds=86_400, bikes=6_000, stations=421):
    clock, dice = simpy.Environment(), random.Random(0)
    wait, chance, exponential = clock.timeout, dice.random, dice.expovariate
    free = [dice.randint(21, 33) for _ in range(stations)]
    things = {"time": array("d"), "thing": array("i"), "event": array("b"), "space": array("i")}
    readings = {"time": array("d"), "sensor": array("i"), "value": array("d")}
    at, who, what, where = (column.append for column in things.values())
    sampled, source, measured = (column.append for column in readings.values())

    def log(thing, event, space=-1):
        at(clock.now), who(thing), what(event), where(space)

    def bike(number):
        while True:
            station = int(chance() * stations)
            if not free[station]:
                log(number, REFUSAL, station)
                yield wait(exponential(1 / 10))
                continue
            free[station] -= 1
            log(number, ARRIVAL, station)
            yield wait(exponential(1 / 500))
            free[station] += 1
            log(number, DEPARTURE, station)
            if chance() < 0.1:
                yield wait(exponential(1 / 200))
                log(number, DISCONNECTION)
                if chance() < 0.2:
                    yield wait(exponential(1 / 200))
                    log(number, RECONNECTION)
            yield wait(exponential(1 / 200))

    def sensor(number):
        yield wait(1)
        while True:
            sampled(clock.now), source(number), measured(chance() < 0.8)
            if chance() < 0.01:
                yield wait(exponential(1 / 200))
                log(number, FAILURE)
                yield wait(exponential(1 / 1_000))
                log(number, REPAIR)
            yield wait(60)

    for number in range(bikes):
        clock.process(bike(number))
        clock.process(sensor(number))
    clock.run(seconds)
    return {"things": things, "readings": readings}


if __name__ == "__main__":
    gc.disable()  # it makes no cycles, and is quicker without
    began = time.process_time()
    tables = simulate()
    engine = time.process_time() - began
    types = {"d": pa.float64(), "i": pa.int32(), "b": pa.int8()}
    for name, columns in tables.items():
        arrays = [
            pa.Array.from_buffers(types[c.typecode], len(c), [None, pa.py_buffer(c)])
            for c in columns.values()
        ]
        pq.write_table(pa.table(arrays, list(columns)), f"{sys.argv[1]}/{name}.parquet")
    print(engine, sum(len(columns["time"]) for columns in tables.values()))
