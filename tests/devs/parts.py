"""Small models for the kernel's tests."""

from dwellsim.devs import Atomic


class Sender(Atomic):
    """Sends each (time, value) of a list."""

    def __init__(self, name, *plan):
        super().__init__(name)
        self.out = self.output_port("out")
        self.plan = list(plan)

    def time_advance(self):
        return self.plan[0][0] - self.now if self.plan else None

    def output(self):
        return [(self.out, self.plan[0][1])]

    def internal(self):
        del self.plan[0]


class Recorder(Atomic):
    """Notes its transitions, and wakes `timeout` after each input."""

    def __init__(self, name, timeout=None, first=None):
        super().__init__(name)
        self.inlet = self.input_port("in")
        self.timeout, self.advance = timeout, first
        self.log = []

    def time_advance(self):
        return self.advance

    def internal(self):
        self.log.append((self.now, "internal"))
        self.advance = None

    def external(self, elapsed, bag):
        self.log.append((self.now, elapsed, bag[self.inlet]))
        self.advance = self.timeout


class Echo(Atomic):
    """Passes on what it gets, plus one, after `delay`."""

    def __init__(self, name, delay=0, value=None):
        super().__init__(name)
        self.inlet, self.out = self.input_port("in"), self.output_port("out")
        self.delay, self.value = delay, value

    def time_advance(self):
        return None if self.value is None else self.delay

    def output(self):
        return [(self.out, self.value)]

    def internal(self):
        self.value = None

    def external(self, elapsed, bag):
        self.value = bag[self.inlet][-1] + 1
