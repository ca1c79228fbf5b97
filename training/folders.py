"""Where training reads its data, and where it keeps work that a later run can reuse."""

import os
from pathlib import Path

WORK = Path(os.environ.get("DSMSTORE_TRAINING_WORK", Path(__file__).with_name("work")))


def data_folder() -> Path:
    """The corpora and gold data, laid out as docs/quality.md describes. The tests on real data read the same folder."""
    if "DSMSTORE_TEST_DATA" not in os.environ:
        raise SystemExit("Set DSMSTORE_TEST_DATA to the folder that holds the corpora and the gold data.")
    return Path(os.environ["DSMSTORE_TEST_DATA"])


def work_folder(step: str) -> Path:
    """A folder for one step's stores and features. Git ignores it."""
    (WORK / step).mkdir(parents=True, exist_ok=True)
    return WORK / step
