"""A Spark that someone else has started. A process has only one, so each test runs a program."""

import importlib.util
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.warehouses import services
from tests.warehouses.conftest import need

CLIENT = """
import json, sys
import dsmstore
from pyspark.sql import SparkSession

spark = SparkSession.builder.remote(sys.argv[2]).getOrCreate()
cluster = dsmstore.spark(sys.argv[1])
first = cluster.score(spark.sql("SELECT 'lion' AS hyponym, 'animal' AS hypernym"), "invcl")
second = cluster.score([("cat", "animal")], "invcl")
print(json.dumps([frame.collect() for frame in (first, second, cluster.discover(["lion"], k=1))]))
"""
SUBMITTED = "import sys, dsmstore; print('master:', dsmstore.spark(sys.argv[1], threads=1).spark.sparkContext.master)"


@pytest.fixture(autouse=True)
def installed():
    for module in ("pyspark", "grpc_status"):
        need(importlib.util.find_spec(module), "./run pip install -e '.[test-services]'")
    need(shutil.which("java"), "apt-get install default-jre-headless")


def output(*command):
    done = subprocess.run(command, capture_output=True, text=True, timeout=300, env=os.environ | services.OFFLINE)
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-2000:]
    return done.stdout


@pytest.mark.thorough
def test_a_spark_connect_session_is_shared(zoo):
    with services.connect_server() as url:
        found = json.loads(output(sys.executable, "-c", CLIENT, zoo.path, url))
    expected = [zoo.score((word, "animal"), "invcl") for word in ("lion", "cat")] + [zoo.discover("lion", k=1)]
    assert found == [[pytest.approx(list(frame.row(0)))] for frame in expected]


def test_the_master_of_spark_submit_is_kept(zoo, write):
    submit = Path(importlib.util.find_spec("pyspark").origin).with_name("bin") / "spark-submit"
    options = [
        "--master",
        "local[3]",
        "--conf",
        "spark.ui.enabled=false",
        "--driver-java-options",
        services.QUICK_JVM,
    ]
    assert "master: local[3]" in output(submit, *options, write(SUBMITTED, "job.py"), zoo.path)
