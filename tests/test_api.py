import inspect
import re

import pytest

import dsmstore
from tests.python_reference import PAGE, Cluster, public, reference

FUNCTIONS = {
    f"{holder.__name__}.{name}": member
    for holder in (dsmstore, dsmstore.Store, Cluster)
    for name, member in public(holder).items()
    if not isinstance(member, property)
}


def test_the_reference_is_current():
    assert PAGE.read_text(encoding="utf-8") == reference(), "Run: python -m tests.python_reference"


@pytest.mark.parametrize("name", FUNCTIONS)
def test_an_editor_can_show_every_option(name):
    assert inspect.getdoc(FUNCTIONS[name])
    for parameter in inspect.signature(FUNCTIONS[name]).parameters.values():
        assert not re.search(r"\bAny\b", str(parameter.annotation))
        assert parameter.kind is not parameter.VAR_KEYWORD or parameter.name == "tables"
