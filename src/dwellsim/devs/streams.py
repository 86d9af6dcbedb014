"""Random streams keyed by (seed, entity, purpose). A draw is a pure function of key and counter."""

import math

_MASK = (1 << 64) - 1


def draw(key: int, counter: int) -> int:
    """64 random bits: output number `counter` of SplitMix64 (Steele, Lea and Flood) from `key`."""
    bits = (key + (counter + 1) * 0x9E3779B97F4A7C15) & _MASK
    bits = ((bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9) & _MASK
    bits = ((bits ^ (bits >> 27)) * 0x94D049BB133111EB) & _MASK
    return bits ^ (bits >> 31)


def stream_key(seed: int, entity: str, purpose: str) -> int:
    """The key of one stream. Lengths are mixed in, so ("ab", "c") differs from ("a", "bc")."""
    key = draw(seed & _MASK, 0)
    for name in (entity, purpose):
        data = str(name).encode()
        key = draw(key, len(data))
        for byte in data:
            key = draw(key, byte)
    return key


class Stream:
    """The draws of one entity for one purpose. No other stream's use can change them."""

    def __init__(self, seed: int, entity: str, purpose: str) -> None:
        self.entity = entity
        self.purpose = purpose
        self.counter = 0
        self.reseed(seed)

    def reseed(self, seed: int) -> None:
        """Take future draws from another seed."""
        self.key = stream_key(seed, self.entity, self.purpose)

    def bits(self) -> int:
        """The next 64 random bits."""
        self.counter += 1
        return draw(self.key, self.counter - 1)

    def below(self, bound: int) -> int:
        """An integer from 0 to `bound` - 1."""
        return self.bits() * bound >> 64

    def uniform(self, low: float = 0.0, high: float = 1.0) -> float:
        return low + (high - low) * ((self.bits() >> 11) / (1 << 53))

    def exponential(self, mean: float) -> float:
        # Counted from 1, so that the logarithm is finite in single precision too.
        return -mean * math.log(((self.bits() >> 11) + 1) / (1 << 53))

    def normal(self, mean: float = 0.0, deviation: float = 1.0) -> float:
        """By the Box-Muller transform; takes two draws."""
        radius = math.sqrt(self.exponential(2.0))
        return mean + deviation * radius * math.cos(self.uniform(0.0, 2 * math.pi))
