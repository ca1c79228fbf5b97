"""Real servers for the tests and the benchmark. Each listens on 127.0.0.1 only, and on a free port."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from unittest import mock

HOST = "127.0.0.1"
PASSWORD = "hunter2-Xq7"
S3_KEY, S3_SECRET = "DUMMYKEYID0123456789", "dummy-secret-Zk4"
QUICK_JVM = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData"  # for tiny jobs
# Nothing may look for credentials, a newer version or a statistics collector outside this machine.
OFFLINE = {
    "AWS_ACCESS_KEY_ID": S3_KEY,
    "AWS_SECRET_ACCESS_KEY": S3_SECRET,
    "AWS_REGION": "us-east-1",
    "AWS_EC2_METADATA_DISABLED": "true",
    "AWS_CONFIG_FILE": os.devnull,
    "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
    "DBT_SEND_ANONYMOUS_USAGE_STATS": "false",
    "DBT_VERSION_CHECK": "false",
    "DO_NOT_TRACK": "1",
    "SPARK_LOCAL_IP": HOST,
    "SPARK_LOCAL_HOSTNAME": HOST,
    "PYSPARK_PYTHON": sys.executable,
}


@contextmanager
def reserved_port():
    """A port that is bound but not listening, so it refuses every connection."""
    with socket.socket() as held:
        held.bind((HOST, 0))
        yield held.getsockname()[1]


def postgres_programs():
    """The folder of PostgreSQL's server programs, which Debian keeps off the PATH."""
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    return found and Path(found).parent


@contextmanager
def postgres_server(durable=False):
    """Yield the port of a new server, whose user `tester` has PASSWORD."""
    with tempfile.TemporaryDirectory(prefix="postgres-") as folder:
        options = {"cwd": folder, "check": True, "stdout": subprocess.DEVNULL, "timeout": 120}
        if os.geteuid() == 0:  # the server refuses to run as root
            options["user"] = "nobody"
            shutil.chown(folder, "nobody")
        Path(folder, "password").write_text(PASSWORD)
        Path(folder, "password").chmod(0o644)
        create = "-D data -U tester -A scram-sha-256 --pwfile password -E UTF8 --no-locale --no-sync"
        subprocess.run([postgres_programs() / "initdb", *create.split()], **options)
        control, port = [postgres_programs() / "pg_ctl", "-D", "data", "-l", "log"], _free_port()
        subprocess.run([*control, "-o", f"-h {HOST} -p {port} -k '' -c fsync={durable}", "start"], **options)
        try:
            yield port
        finally:
            subprocess.run([*control, "-m", "immediate", "stop"], **options)


@contextmanager
def s3_server():
    """Yield the port of moto's S3 server."""
    port = _free_port()
    command = [sys.executable, "-m", "moto.server", "-H", HOST, "-p", str(port)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            deadline = time.monotonic() + 60
            while not _listens(port):
                assert server.poll() is None and time.monotonic() < deadline, "moto did not start"
                time.sleep(0.05)
            yield port
        finally:
            server.kill()


@contextmanager
def spark_cluster():
    """Yield a session on two executor processes. The jobs are tiny, so the JVMs are set to start fast."""
    from pyspark import SparkContext
    from pyspark.sql import SparkSession

    with tempfile.TemporaryDirectory(prefix="spark-") as folder:
        home = Path(folder, "home")  # the workers keep their logs inside it
        home.mkdir()
        for name in ("bin", "jars", "python"):
            (home / name).symlink_to(Path(sys.modules["pyspark"].__file__).with_name(name))
        (home / "RELEASE").touch()
        settings = {
            "spark.driver.host": HOST,
            "spark.driver.bindAddress": HOST,
            "spark.ui.enabled": "false",
            "spark.ui.showConsoleProgress": "false",
            "spark.log.level": "OFF",
            "spark.driver.memory": "2g",
            "spark.driver.extraJavaOptions": QUICK_JVM,
            "spark.executor.extraJavaOptions": QUICK_JVM,
            "spark.sql.shuffle.partitions": "2",
            "spark.sql.codegen.wholeStage": "false",
            "spark.sql.codegen.factoryMode": "NO_CODEGEN",
            "spark.sql.adaptive.enabled": "false",
            "spark.sql.constraintPropagation.enabled": "false",
            "spark.sql.maxPlanStringLength": "1000",
            "spark.sql.ui.explainMode": "simple",
            "spark.locality.wait": "0",
            "spark.sql.warehouse.dir": folder,
            "spark.local.dir": folder,
        }
        with mock.patch.dict(os.environ, OFFLINE | {"SPARK_HOME": str(home)}):
            session = SparkSession.builder.master("local-cluster[2,1,1024]").config(map=settings).getOrCreate()
        try:
            yield session
        finally:
            session.stop()
            SparkContext._gateway.proc.stdin.close()  # which ends the JVM
            SparkContext._gateway.proc.wait(60)


@contextmanager
def connect_server():
    """Yield the URL of a Spark Connect server."""
    import pyspark

    port, submit = _free_port(), Path(pyspark.__file__).with_name("bin") / "spark-submit"
    settings = {
        "spark.connect.grpc.binding.address": HOST,
        "spark.connect.grpc.binding.port": port,
        "spark.driver.bindAddress": HOST,
        "spark.ui.enabled": "false",
        "spark.sql.shuffle.partitions": 2,
        "spark.sql.codegen.wholeStage": "false",
        "spark.sql.codegen.factoryMode": "NO_CODEGEN",
        "spark.sql.constraintPropagation.enabled": "false",
    }
    command = [submit, "--master", "local[1]", "--driver-java-options", QUICK_JVM]
    command += [f"--conf={name}={value}" for name, value in settings.items()]
    command += ["--class", "org.apache.spark.sql.connect.service.SparkConnectServer", "spark-internal"]
    options = {"env": os.environ | OFFLINE, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with (
        tempfile.TemporaryDirectory(prefix="spark-") as folder,
        subprocess.Popen(command, cwd=folder, **options) as server,
    ):
        try:
            deadline = time.monotonic() + 180
            while not _listens(port):
                assert server.poll() is None and time.monotonic() < deadline, "Spark Connect did not start"
                time.sleep(0.1)
            yield f"sc://{HOST}:{port}"
        finally:
            server.kill()


class Relay:
    """Stands in front of a server, counts the bytes that pass either way, and breaks after `limit` of them."""

    def __init__(self, port, limit=float("inf")):
        self.bytes, self.limit, self._server = 0, limit, port
        self._listener = socket.create_server((HOST, 0))
        self.port = self._listener.getsockname()[1]
        threading.Thread(target=self._accept, daemon=True).start()

    def close(self):
        with closing(self._listener), suppress(OSError):
            self._listener.shutdown(socket.SHUT_RDWR)

    def _accept(self):
        with suppress(OSError):
            while True:
                ends = self._listener.accept()[0], socket.create_connection((HOST, self._server))
                for source, sink in (ends, ends[::-1]):
                    sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    threading.Thread(target=self._pass_on, args=(source, sink), daemon=True).start()

    def _pass_on(self, source, sink):
        with source:
            with suppress(OSError):
                while (data := source.recv(1 << 16)) and self.bytes < self.limit:
                    self.bytes += len(data)
                    sink.sendall(data)
            with suppress(OSError):
                sink.shutdown(socket.SHUT_RDWR)


def _free_port():
    with reserved_port() as port:
        return port


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0
