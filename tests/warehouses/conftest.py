import importlib.util
import itertools
import json
import os
import shutil
import subprocess
from contextlib import ExitStack, closing

import pytest

from tests.warehouses import services
from tests.warehouses.services import HOST, PASSWORD


def need(present, install):
    """.ci/run sets the variable, so that there a missing service fails."""
    if not present:
        (pytest.fail if os.environ.get("DSMSTORE_REQUIRE_SERVICES") else pytest.skip)(f"install it with: {install}")


@pytest.fixture(scope="module", autouse=True)
def offline():
    """The user's own settings never apply, and S3 is a closed port until a test asks for a bucket."""
    with pytest.MonkeyPatch.context() as patch, services.reserved_port() as port:
        for name in [name for name in os.environ if name.startswith(("AWS_", "PG", "DBT_"))]:
            patch.delenv(name)
        for name, value in (services.OFFLINE | {"AWS_ENDPOINT_URL": f"http://{HOST}:{port}"}).items():
            patch.setenv(name, value)
        yield


class Database:
    """A database of the test server. Its queries go through the driver alone, not through dsmstore."""

    def __init__(self, port, name):
        self.port, self.name, self.url = port, name, f"postgresql://tester:{PASSWORD}@{HOST}:{port}/{name}"
        self.environment = {
            "PGHOST": HOST,
            "PGPORT": str(port),
            "PGUSER": "tester",
            "PGPASSWORD": PASSWORD,
            "PGDATABASE": name,
        }

    def connect(self):
        from adbc_driver_postgresql import dbapi

        return dbapi.connect(self.url, autocommit=True)

    def run(self, *statements):
        with self.connect() as connection, connection.cursor() as cursor:
            for statement in statements:
                cursor.executescript(statement)

    def rows(self, query, *parameters):
        with self.connect() as connection, connection.cursor() as cursor:
            return cursor.execute(query, parameters or None).fetchall()

    def put(self, name, table):
        with self.connect() as connection, connection.cursor() as cursor:
            cursor.adbc_ingest(name, table, "replace")

    def through(self, relay):
        return self.url.replace(f":{self.port}/", f":{relay.port}/")


@pytest.fixture(scope="session")
def new_database():
    need(services.postgres_programs(), "apt-get install postgresql")
    numbers = itertools.count()

    def new_database():
        database = Database(port, f"db{next(numbers)}")
        Database(port, "postgres").run(f"CREATE DATABASE {database.name}")
        return database

    with services.postgres_server() as port:
        yield new_database


@pytest.fixture
def database(new_database):
    return new_database()


class Bucket:
    def __init__(self, port, name):
        from pyarrow.fs import S3FileSystem

        self.port, self.name, self.endpoint = port, name, f"http://{HOST}:{port}"
        self.files = S3FileSystem(endpoint_override=self.endpoint, region="us-east-1", allow_bucket_creation=True)
        self.files.create_dir(name)

    def upload(self, path, key):
        for file in [path] if path.is_file() else [file for file in path.rglob("*") if file.is_file()]:
            name = f"{self.name}/{key}/{file.relative_to(path)}".removesuffix("/.")
            with self.files.open_output_stream(name, compression=None) as stream:
                stream.write(file.read_bytes())
        return f"s3://{self.name}/{key}"

    def contents(self):
        from pyarrow.fs import FileSelector

        return {(one.path, one.size) for one in self.files.get_file_info(FileSelector(self.name, recursive=True))}


@pytest.fixture(scope="session")
def s3_port():
    need(importlib.util.find_spec("moto"), "./run pip install -e '.[test-services]'")
    with services.s3_server() as port:
        yield port


@pytest.fixture
def bucket(s3_port, monkeypatch):
    bucket = Bucket(s3_port, f"bucket-{os.urandom(4).hex()}")
    monkeypatch.setenv("AWS_ENDPOINT_URL", bucket.endpoint)
    return bucket


@pytest.fixture(scope="session")
def spark():
    """A driver and two executor processes, which `--engine spark` shares."""
    need(importlib.util.find_spec("pyspark"), "./run pip install -e '.[test-services]'")
    need(shutil.which("java"), "apt-get install default-jre-headless")
    with services.spark_cluster() as session:
        yield session


@pytest.fixture(scope="session")
def dbt():
    """Runs a dbt command in a project. dbt pins many libraries, so it is a program here, and not an import."""
    need(shutil.which("dbt"), "pipx install 'dbt-core<1.12' && pipx inject dbt-core dbt-duckdb dbt-postgres")

    def dbt(project, *arguments, environment=None, code=0, **variables):
        command = ["dbt", *arguments, "--vars", json.dumps(variables)]
        environment = os.environ | services.OFFLINE | (environment or {})
        done = subprocess.run(command, cwd=project, env=environment, capture_output=True, text=True, timeout=300)
        assert done.returncode == code, done.stdout[-4000:] + done.stderr
        return done.stdout

    return dbt


@pytest.fixture
def relay():
    with ExitStack() as relays:
        yield lambda *arguments: relays.enter_context(closing(services.Relay(*arguments)))


@pytest.fixture
def contents():
    """Every file under a folder, with its bytes."""
    return lambda folder: {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
