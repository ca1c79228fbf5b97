import itertools
import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from typer.testing import CliRunner

import dsmstore
from dsmstore.cli.app import program
from dsmstore.engines import compiler, native

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=25, suppress_health_check=list(HealthCheck), database=None
)
settings.load_profile("seeded")

# Kernels compile once for all workers, subprocesses and runs, apart from the user's. Models stay where they are.
CACHE = Path(os.environ.get("DSMSTORE_TEST_CACHE") or Path(__file__).parent.parent / ".pytest_cache" / "user")
os.environ.setdefault("HF_HOME", str(Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "huggingface")))
os.environ["XDG_CACHE_HOME"] = str(CACHE.resolve())
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # for the workers: BLAS threads spin while they wait for a core

SHARED = Path(os.environ.get("DSMSTORE_TEST_DATA", Path(__file__).parent.parent.parent / "shared" / "data"))

# Small enough to work out by hand. lion and animal share eat and run; stone shares nothing.
ZOO = [
    ("lion-n", "sbj", "eat-v", 3),
    ("lion-n", "sbj", "run-v", 4),
    ("lion-n", "sbj", "roar-v", 12),
    ("animal-n", "sbj", "eat-v", 8),
    ("animal-n", "sbj", "run-v", 1),
    ("animal-n", "obj", "feed-v", 4),
    ("cat-n", "sbj", "eat-v", 2),
    ("cat-n", "obj", "feed-v", 2),
    ("hungry-j", "sbj", "eat-v", 5),
    ("stone-n", "obj", "throw-v", 7),
]


# A test that uses one of these reads real data, or starts a server or a browser.
SLOW_FIXTURES = {"shared", "new_database", "s3_port", "spark", "dbt", "browser"}


@pytest.hookimpl(tryfirst=True)  # before `-m` chooses the tests
def pytest_collection_modifyitems(config, items):
    for item in items:
        if item.get_closest_marker("thorough") and not config.getoption("--thorough"):
            item.add_marker(pytest.mark.skip("a costly variant of another test: give --thorough"))
        if SLOW_FIXTURES.intersection(item.fixturenames):
            item.add_marker(pytest.mark.slow)


def pytest_addoption(parser):
    parser.addoption("--thorough", action="store_true", help="try every variant, fuzz for longer, and break each step")


@pytest.fixture(scope="session", autouse=True)
def kernels_stand_alone():
    """A kernel that can raise still works, but is compiled again in every process. Here that is a failure."""

    def refuse(source):
        compiler.numba_function(source, inline=True)  # shows the error, if the kernel has one
        pytest.fail("A kernel's machine code cannot be kept. It may raise an exception or allocate memory.")

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(native, "_by_plain_numba", refuse)
        yield


@pytest.fixture(scope="session")
def thorough(request):
    return request.config.getoption("--thorough")


@pytest.fixture(scope="session")
def shared():
    """The folder of real data, which is not part of the project."""
    if not SHARED.is_dir():
        (pytest.fail if os.environ.get("DSMSTORE_REQUIRE_DATA") else pytest.skip)(f"no real data in {SHARED}")
    return SHARED


@pytest.fixture(scope="session")
def wiki(shared, tmp_path_factory):
    """The real tuples under LMI. Tests only read it."""
    return dsmstore.ingest(tmp_path_factory.mktemp("real") / "wiki", shared / "tuples/wiki-dm.tsv.zst", weighting="lmi")


@pytest.fixture
def write(tmp_path):
    """Write text, bytes or rows to a new file."""
    numbers = itertools.count()

    def write(content, name=None):
        if isinstance(content, list):
            content = "".join("\t".join(map(str, row)) + "\n" for row in content)
        path = tmp_path / (name or f"file{next(numbers)}.tsv")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def store_of(tmp_path, write):
    """Make a new store from a file, or from what `write` takes."""
    numbers = itertools.count()

    def store_of(content, name=None, **options):
        source = write(content, name) if isinstance(content, list | str | bytes) else content
        return dsmstore.ingest(tmp_path / f"store{next(numbers)}", source, **options)

    return store_of


@pytest.fixture
def zoo(store_of):
    return store_of(ZOO, "zoo.tsv")


@pytest.fixture
def cli():
    """Run a command in this process, and check its exit code."""

    def cli(*arguments, code=0, input=None):
        words = list(map(str, arguments))
        result = CliRunner().invoke(program(*words[:1]), words, input=input, catch_exceptions=False)
        assert result.exit_code == code, result.output
        return result

    return cli


def pytest_make_parametrize_id(val, argname):
    """Bytes stay out of a test's name. gzip's hold the time, and workers that see different names refuse to run."""
    return argname if isinstance(val, bytes) else None
