"""A Spark session, and Spark's failures as short messages."""

import logging
import re
import socket
import sys
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from dsmstore.errors import ServiceError, missing_extra

LOOPBACK = "127.0.0.1"
SECONDS_TO_CONNECT = 10


def start(master: str | None, threads: int, memory: int, settings: Mapping[str, str]) -> Any:
    """A session with its own views and settings. With no `master`, it shares a running Spark or starts one."""
    try:
        with warnings.catch_warnings(action="ignore", category=FutureWarning):  # about pandas, which is not used
            from pyspark.sql import SparkSession
    except ImportError:
        raise missing_extra("--engine spark", "spark") from None
    logging.getLogger("SQLQueryContextLogger").disabled = True  # it prints each error again, as JSON
    shared = SparkSession.getActiveSession()
    if shared is None or master not in (None, shared.sparkContext.master):
        if shared is not None:
            raise ServiceError(f"This process already runs Spark on {shared.sparkContext.master}. Stop that first.")
        shared = _launch(SparkSession.builder, master or f"local[{threads}]", memory)
    with running():
        session = shared.newSession()
        for name, value in settings.items():
            session.conf.set(name, value)
    return session


def hadoop_path(place: object, to_read: bool = True) -> str:
    """A path or URL as Spark takes it. It would read `g[1]` as a glob, and a bare path on the cluster's own disks."""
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
        causes = re.findall(r"(?m)^(?:Caused by)?: (?:[\w.$]+: )*(.+)", text)  # the last is the root
        cause = re.split(r"\n| SQLSTATE", causes[-1] if causes else text.strip())[0]
        raise ServiceError(f"Spark: {cause[:500].rstrip('.;: ')}. {cure}.") from None


def _launch(builder: Any, master: str, memory: int) -> Any:
    settings = {"spark.log.level": "OFF", "spark.ui.showConsoleProgress": str(sys.stderr.isatty())}
    if master.startswith("local"):
        settings |= {
            "spark.driver.host": LOOPBACK,
            "spark.driver.bindAddress": LOOPBACK,
            "spark.ui.enabled": "false",
            "spark.driver.memory": f"{max(512, memory >> 21)}m",  # half, as the JVM needs more than its heap
        }
    elif master.startswith("spark://") and "," not in master:
        try:  # Spark itself would try for a minute, and then blame something else
            address = urlsplit(master)
            socket.create_connection((address.hostname, address.port or 7077), SECONDS_TO_CONNECT).close()
        except (OSError, ValueError) as error:
            raise ServiceError(f"Cannot reach {master}: {error}. Check that the master runs.") from None
    with running("Check --master, and that Java 17 or later is installed"):
        return builder.appName("dsmstore").master(master).config(map=settings).getOrCreate()
