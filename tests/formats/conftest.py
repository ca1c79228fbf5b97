import random

import pytest


@pytest.fixture
def draws(thorough):
    return map(random.Random, range(1500 if thorough else 40))
