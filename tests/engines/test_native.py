import functools
import itertools
import math
import subprocess
import sys

import numpy as np
import pytest

from dsmstore.engines import native
from dsmstore.engines.duck import Session
from dsmstore.engines.translate import FUNCTIONS, to_python
from dsmstore.models.embeddings.skipgram import alias_table

PROGRAM = """
import sys, numpy as np
from dsmstore.engines.native import kernel
print(kernel("adding", "add")(np.arange(6.0).reshape(2, 3), 100), "numba" in sys.modules)
"""
SUMMING = """
from dsmstore.engines.intrinsics import prefetch

def sum_of(row):
    total = 0
    for at in range(len(row)):
        total += int(row[at])
    return total

def add(table, more):
    prefetch(table)
    return sum_of(table[1]) + more
"""


def test_a_kernel_is_compiled_once_and_again_if_its_cache_is_damaged(tmp_path, write, monkeypatch):
    write("def add(table, more):\n    return int(table[1, 0]) + more\n", "adding.py")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))

    def run():
        return subprocess.check_output([sys.executable, "-c", PROGRAM], cwd=tmp_path, text=True).split()

    assert [run(), run()] == [["103", "True"], ["103", "False"]]
    (cached,) = tmp_path.glob("dsmstore/kernels/*")
    cached.write_bytes(cached.read_bytes()[:-9])
    assert run() == ["103", "True"]


@pytest.mark.parametrize("setting", ["NUMBA_DISABLE_JIT", "NUMBA_BOUNDSCHECK", "DSMSTORE_PLAIN_NUMBA"])
def test_a_kernel_runs_under_any_setting(tmp_path, write, monkeypatch, setting):
    write(SUMMING, "adding.py")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setenv(setting, "1")
    assert subprocess.check_output([sys.executable, "-c", PROGRAM], cwd=tmp_path, text=True).split()[0] == "112"
    assert any(tmp_path.glob("dsmstore/kernels/*")) == setting.startswith("NUMBA")


def test_plain_numba_runs_a_kernel_whose_code_cannot_be_loaded(monkeypatch):
    def refuse(*_):
        raise RuntimeError("not on this machine")

    expected = alias_table(np.array([9, 1, 4, 4]))
    monkeypatch.setattr(native.llvm.ObjectFileRef, "from_data", refuse)
    monkeypatch.setattr(native, "_load", functools.cache(native._load.__wrapped__))
    assert np.array_equal(alias_table(np.array([9, 1, 4, 4])), expected)
    assert native._load.cache_info().misses == 1


def test_a_kernel_is_compiled_again_when_a_constant_that_it_imports_changes():
    imported = "".join(native._imported(native._source("dsmstore.models.embeddings.kernels")))
    assert "GROUP = " in imported and "FLOAT_LANES = " in imported


def test_a_strided_array_never_reaches_a_kernel():
    with pytest.raises(ValueError, match="contiguous"):
        native.kernel("nowhere", "nothing")(np.arange(6)[::2])


@pytest.mark.parametrize(
    "expression",
    [
        "-a + 1 / 2 * b - 1e1",
        "least(1, a / b) + greatest(0, sqrt(a))",
        "greatest(ln(a), b) * abs(log2(b)) + exp(log10(a))",
        "1 - a / nullif(b, 0)",
        "CASE WHEN a / b > 1 OR a = b THEN pow(a, 2) WHEN a <= 0 AND b <> 0 THEN b ELSE 0.5 END",
    ],
)
def test_translated_formulas_mean_what_the_sql_does(expression):
    session, names = Session(), {"np": np}
    exec(FUNCTIONS, names)
    python = to_python(session, expression, {"a": "a", "b": "b"})
    for a, b in itertools.product([-1.0, 0.0, 0.5, 3.0], repeat=2):
        ((expected,),) = session.fetch(f"SELECT {expression} FROM (SELECT $a::DOUBLE AS a, $b::DOUBLE AS b)", a=a, b=b)
        with np.errstate(all="ignore"):
            found = eval(python, names | {"a": np.float64(a), "b": np.float64(b)})
        assert found == pytest.approx(math.nan if expected is None else expected, nan_ok=True)


@pytest.mark.parametrize("expression", ["least(1, nullif(a, 0))", "a // 2", "a::INTEGER", "(SELECT a)", "other", "'a'"])
def test_anything_else_is_left_to_sql(expression):
    assert to_python(Session(), expression, {"a": "a"}) is None
