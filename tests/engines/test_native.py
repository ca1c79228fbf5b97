import itertools
import json
import math
import subprocess
import sys
from contextlib import nullcontext

import numpy as np
import pytest

from dsmstore.engines import native
from dsmstore.engines.duck import Session
from dsmstore.engines.translate import FUNCTIONS, to_python
from dsmstore.models.embeddings.skipgram import alias_table
from dsmstore.reporting import showing
from dsmstore.resources import Resources

BY_PLAIN_NUMBA = native._by_plain_numba  # conftest.py replaces it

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

    assert run() == ["103", "False"]
    (cached,) = tmp_path.glob("dsmstore/kernels/*")
    code, written = cached.read_bytes(), cached.stat().st_mtime_ns
    assert run() == ["103", "False"] and cached.stat().st_mtime_ns == written
    cached.write_bytes(code[:-9])
    assert run() == ["103", "False"] and len(cached.read_bytes()) == len(code)


def test_a_job_compiles_its_usual_kernels_together_and_shows_progress(tmp_path, write, monkeypatch):
    write("def twice(n):\n    return 2 * n\n\ndef thrice(n):\n    return 3 * n\n", "times.py")
    names = [("times", "twice"), ("times", "thrice"), ("times", "removed"), ("removed", "twice")]
    usual = write(json.dumps({"job": [[*name, "", [["int64", 0]]] for name in names]}))
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(native, "USUAL_KERNELS", usual)
    totals, done = [], []

    def display(title, total):
        totals.append(total)
        return nullcontext(done.append)

    with showing(display), native.expecting("job", Resources(2, 10**9)):
        assert (native.kernel("times", "twice")(5), native.kernel("times", "thrice")(5)) == (10, 15)
    assert totals == [3] and sum(done) == 3
    assert len(list(tmp_path.glob("dsmstore/kernels/*"))) == 2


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
    monkeypatch.setattr(native, "_by_plain_numba", BY_PLAIN_NUMBA)
    monkeypatch.setattr(native, "_loaded", {})
    assert np.array_equal(alias_table(np.array([9, 1, 4, 4])), expected)
    assert len(native._loaded) == 1


def test_a_kernel_is_compiled_again_when_a_constant_that_it_imports_changes():
    imported = "".join(native._imported(native._source("dsmstore.models.embeddings.kernels")))
    assert "GROUP, TILE = " in imported and "FLOAT_LANES = " in imported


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


def test_the_usual_kernels_all_exist():
    for module, function, *_ in itertools.chain(*json.loads(native.USUAL_KERNELS.read_text(encoding="utf-8")).values()):
        assert f"def {function}(" in native._source(module), "Run: python -m benchmarks.first_run DOCUMENTS --record"
