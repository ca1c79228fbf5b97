"""Starts Spark sessions, and turns Spark's failures into short messages."""

import logging
import os
import re
import socket
import sys
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from dsmstore.errors import ServiceError, missing_extra

if TYPE_CHECKING:
    from pyspark.sql import DataFrame

LOOPBACK = "127.0.0.1"
SECONDS_TO_CONNECT = 10
PORTS = {"spark://": 7077, "sc://": 15002}
NEEDS = "For this method, each executor needs dsmstore and must reach the store at the same path"


def start(master: str | None, threads: int, memory: int, settings: Mapping[str, str]) -> Any:
    """Return a session with its own views and settings. It shares this process's Spark, or else starts one."""
    warnings.filterwarnings("ignore", "PySpark does not yet fully support pandas")  # only Arrow is used
    try:
        from pyspark.sql import SparkSession
    except ImportError:
        raise missing_extra("--engine spark", "spark") from None
    logging.getLogger("SQLQueryContextLogger").disabled = True  # it prints each error again, as JSON
    shared = SparkSession.getActiveSession() or _active_connect_session()
    if shared is None:
        shared = _launch(SparkSession.builder, master, threads, memory)
    elif master is not None and not _runs_on(shared, master):
        raise ServiceError("This process already runs Spark on another master. Stop that first, or give no master.")
    with running():
        session = shared.newSession()
        for name, value in settings.items():
            session.conf.set(name, value)
    return session


def is_connect(session: Any) -> bool:
    """Whether it is a Spark Connect session. That has no SparkContext, and resolves a frame's views only on use."""
    return type(session).__module__.startswith("pyspark.sql.connect")


def cores(session: Any) -> int:
    """Return the cluster's number of cores. Spark Connect does not tell, so its default parallelism is used."""
    if is_connect(session):
        return int(session.conf.get("spark.default.parallelism", session.conf.get("spark.sql.shuffle.partitions")))
    return int(session.sparkContext.defaultParallelism)


def checkpoint(frame: Any) -> Any:
    """Compute a frame now and keep the result: in Spark's checkpoint folder if one is set, else on the executors."""
    session = frame.sparkSession
    if not is_connect(session):
        return frame.checkpoint() if session.sparkContext.getCheckpointDir() else frame.localCheckpoint()
    # The client gives a checkpoint to this thread's active session, whichever session made it.
    active = session._active_session
    earlier, active.session = getattr(active, "session", None), session
    try:
        return frame.checkpoint() if session.conf.get("spark.checkpoint.dir", None) else frame.localCheckpoint()
    finally:
        active.session = earlier


def adopt(session: Any, frame: Any, view: str) -> Any:
    """Make a frame, which may belong to another session, a view of this session. Return the view as a frame."""
    frame.createGlobalTempView(name := f"dsm_{os.urandom(8).hex()}")
    session.table(f"global_temp.{name}").createOrReplaceTempView(view)
    session.catalog.dropGlobalTempView(name)
    return session.table(view)


def settled(frame: "DataFrame") -> "DataFrame":
    """Return a frame whose result will not change when a later call replaces the views that it reads."""
    if not is_connect(frame.sparkSession):
        return frame
    frame.createTempView(name := f"dsm_{os.urandom(8).hex()}")
    return frame.sparkSession.table(name)


def hadoop_path(place: object, to_read: bool = True) -> str:
    """Return a path as a URL for Spark. To read it, glob characters such as those of `g[1]` are escaped."""
    text = f"file://{place.resolve()}" if isinstance(place, Path) else re.sub("^s3://", "s3a://", str(place))
    return re.sub(r"[\\*?\[\]{}]", r"\\\g<0>", text) if to_read else text


@contextmanager
def running(cure: str = "Nothing was written") -> Iterator[None]:
    from py4j.protocol import Py4JError
    from pyspark.errors import PySparkException

    try:
        yield
    except (Py4JError, PySparkException) as error:
        text = str(error)
        if ours := re.findall(r"(?m)^(?:dsmstore\.errors\.\w+|ModuleNotFoundError): (.+)", text):  # in a task
            raise ServiceError(f"Spark: {ours[-1].rstrip('.')}. {NEEDS}.") from None
        causes = re.findall(r"(?m)^(?:Caused by)?: (?:[\w.$]+: )*(.+)", text)  # the last is the root
        cause = re.split(r"\n| SQLSTATE", causes[-1] if causes else text.strip())[0]
        raise ServiceError(f"Spark: {cause[:500].rstrip('.;: ')}. {cure}.") from None


def _active_connect_session() -> Any:
    module = sys.modules.get("pyspark.sql.connect.session")
    return module and module.SparkSession.getActiveSession()


def _runs_on(session: Any, master: str) -> bool:
    return master.startswith("sc://") if is_connect(session) else session.sparkContext.master == master


def _was_submitted() -> bool:
    """Whether spark-submit, or the environment, has already said where Spark runs."""
    arguments = os.environ.get("PYSPARK_SUBMIT_ARGS", "")
    return "PYSPARK_GATEWAY_PORT" in os.environ or bool(re.search(r"--master|spark\.master", arguments))


def _launch(builder: Any, master: str | None, threads: int, memory: int) -> Any:
    if master is None and not _was_submitted():
        master = os.environ.get("SPARK_REMOTE") or f"local[{threads}]"
    settings = {"spark.log.level": "OFF", "spark.ui.showConsoleProgress": str(sys.stderr.isatty())}
    with running("Check --master, and that Java 17 or later is installed"):
        if master is None:
            return builder.getOrCreate()
        if master.startswith(tuple(PORTS)) and "," not in master:
            _reach(master)
        if master.startswith("sc://"):
            try:
                return builder.remote(master).getOrCreate()
            except ImportError:
                raise ServiceError("Spark Connect needs more libraries: pip install 'pyspark[connect]'") from None
        if master.startswith("local"):
            os.environ.setdefault("PYSPARK_PYTHON", sys.executable)  # the one that has dsmstore
            settings |= {
                "spark.driver.host": LOOPBACK,
                "spark.driver.bindAddress": LOOPBACK,
                "spark.ui.enabled": "false",
                "spark.driver.memory": f"{max(512, memory >> 21)}m",  # half, as the JVM needs more than its heap
            }
        return builder.appName("dsmstore").master(master).config(map=settings).getOrCreate()


def _reach(master: str) -> None:
    """Fail at once if the master cannot be reached. Spark would retry for minutes, and then report another cause."""
    place = master.split("/;")[0]  # a token may follow
    try:
        address = urlsplit(place)
        port = address.port or PORTS[f"{address.scheme}://"]
        socket.create_connection((address.hostname, port), SECONDS_TO_CONNECT).close()
    except (OSError, ValueError) as error:
        raise ServiceError(f"Cannot reach {place}: {error}. Check that the master runs.") from None
