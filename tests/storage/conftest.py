import json
import shutil

import pytest

import dsmstore
from dsmstore.storage.manifest import FORMAT, _digest
from tests.conftest import ZOO

TEXT = "Animals such as lions and cats eat meat. A lion is an animal. Cats and other pets run fast.\n"
INPUTS = {
    "zoo.tsv": "".join("\t".join(map(str, row)) + "\n" for row in ZOO),
    "text.txt": TEXT * 5,
    "first.vec": "lion 1 0\nanimal 1 1\ncat 0 1\n",
    "more.tsv": "emu-n\tsbj\trun-v\t2\nlion-n\tsbj\teat-v\t1\nnot a tuple\n",
    "more.txt": TEXT * 5 + "Birds such as emus run.\n",
    "second.vec": "lion 2 0\nemu 1 3\n",
    "sheet.csv": "hyponym,hypernym,decision\nlion,cat,accept\n",
    "rows.csv": "sku,about\n7,An emu is a bird.\n8,A wren is a bird.\n",
    "tree.txt": "animal > cat\nanimal > lion\n",
    "terms.txt": "eat meat\n",
}
INPUTS["copy.tsv"] = INPUTS["zoo.tsv"]


@pytest.fixture(scope="session")
def inputs(tmp_path_factory):
    """A folder of the files above, and `store`, which is made of the first three."""
    folder = tmp_path_factory.mktemp("inputs")
    for name, text in INPUTS.items():
        (folder / name).write_text(text)
    store = dsmstore.ingest(folder / "store", folder / "zoo.tsv", weighting="plmi")
    store.extract(folder / "text.txt", contexts="none")
    store.import_vectors(folder / "first.vec")
    return folder


@pytest.fixture
def folder(inputs, tmp_path):
    """A store of one's own, with every kind of table."""
    return shutil.copytree(inputs / "store", tmp_path / "store")


@pytest.fixture
def forge(folder):
    """Change the manifest as its maker could, with a checksum to match."""
    text = (folder / "manifest.json").read_text()

    def forge(change):
        fields = json.loads(text)
        del fields["dsmstore_format"], fields["checksum"]
        change(fields)
        whole = {"dsmstore_format": FORMAT, "checksum": _digest(fields, FORMAT), **fields}
        (folder / "manifest.json").write_text(json.dumps(whole))

    return forge
