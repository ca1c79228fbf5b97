import itertools

import pytest

from dsmstore.resources import Resources


def test_a_failure_stops_the_work_beside_it():
    resources = Resources(2, 1 << 30)
    with pytest.raises(KeyboardInterrupt), resources.meanwhile(lambda: sum(resources.map(abs, itertools.count()))):
        raise KeyboardInterrupt
    assert list(resources.map(abs, [-1, 2])) == [1, 2]


@pytest.mark.parametrize("threads", [1, 2])
def test_a_failure_of_the_work_beside_is_raised(threads):
    with pytest.raises(ZeroDivisionError), Resources(threads, 1 << 30).meanwhile(lambda: 1 / 0):
        pass


def test_items_that_would_not_fit_together_are_worked_on_in_turn():
    started = []
    results = Resources(2, 1 << 30).map(started.append, [400, 300, 1], bytes_of=lambda megabytes: megabytes << 20)
    next(results)
    assert started == [400]
    assert len(list(results)) == 2
