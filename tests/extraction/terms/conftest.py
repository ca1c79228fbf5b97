import itertools

import pytest

import dsmstore

MILL = """A horizontal-axis wind turbine (HAWT) is a kind of wind turbine. The HAWT has a gearbox in its nacelle.
Most HAWTs stand in a wind farm. A wind turbine is a machine. The rotor of a wind turbine drives the gear-box.
The tip-speed ratio is a number. We measured the tip speed ratio of the rotor, and then the tip-speed ratios of others.
"""
YARD = """Wind turbines have a nacelle, and the nacelle has a gear box. It is usually made of glass fibre.
The glass fiber of a rotor is strong, and so is the glass fiber in a tower. A wind farm is a power plant.
They said that it was a good day. The wind turbine was in the wind farm, and the power plant was not.
"""


@pytest.fixture
def found(tmp_path, write):
    """A new store of some documents, with its terms found."""
    numbers = itertools.count()

    def found(*texts, **options):
        files = [write(text, f"in{next(numbers)}.txt") for text in texts]
        return dsmstore.extract(tmp_path / f"store{next(numbers)}", *files, find_terms=True, **options)

    return found


@pytest.fixture(scope="module")
def wind(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wind")
    for name, text in (("mill", MILL), ("yard", YARD)):
        (folder / f"{name}.txt").write_text(text)
    return dsmstore.build(folder / "store", folder / "mill.txt", folder / "yard.txt")
