"""A fixed piece of work, so that times from different machines can be compared."""

import time
from functools import cache
from heapq import heapify, heapreplace


@cache
def yardstick() -> float:
    """CPU seconds for 1.5 million heap updates: the least of three tries."""
    tries = []
    for _ in range(3):
        heap = [(i * 7919 % 10007, i) for i in range(1000)]
        heapify(heap)
        start = time.process_time()
        for _ in range(1_500_000):
            due, name = heap[0]
            heapreplace(heap, (due + (due * 31 + name) % 997 + 1, name))
        tries.append(time.process_time() - start)
    return min(tries)


if __name__ == "__main__":
    print(f"{yardstick():.3f}")
