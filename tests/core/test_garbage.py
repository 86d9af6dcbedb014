"""Pauses of the garbage collector, which all threads share."""

import gc

from dwellsim.core.garbage import collector_paused


def test_pauses_that_overlap_as_those_of_two_threads_leave_the_collector_on():
    first, second = collector_paused(), collector_paused()
    first.__enter__()
    second.__enter__()
    assert not gc.isenabled()
    first.__exit__(None, None, None)
    second.__exit__(None, None, None)
    assert gc.isenabled()


def test_a_collector_that_was_off_stays_off():
    with collector_paused():
        with collector_paused():
            pass
        assert not gc.isenabled()
