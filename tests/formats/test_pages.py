import math
import pickle

import numpy as np
import polars as pl
import pytest

from dsmstore.formats.pages.marking import marked
from dsmstore.formats.pages.pair import HEIGHT, WIDTH, inclusion


@pytest.mark.parametrize(("forward", "backward"), [(0.5, 0.1), (0.04, 0.14), (1, 0.25), (1, 1), (0, 0)])
def test_the_circles_overlap_as_the_words_do(forward, backward):
    x, y = np.mgrid[0:WIDTH:0.4, -HEIGHT / 2 : HEIGHT / 2 : 0.4]
    circles = inclusion(forward, backward)[:2]
    narrow, broad = ((x - circle.x) ** 2 + y**2 <= circle.radius**2 for circle in circles)
    assert (narrow & broad).sum() / narrow.sum() == pytest.approx(forward, abs=0.005)
    assert (narrow & broad).sum() / broad.sum() == pytest.approx(backward, abs=0.005)
    assert broad.sum() * 0.4**2 == pytest.approx(math.pi * circles[1].radius ** 2, rel=0.01)  # all of it is in sight


def test_words_are_marked_in_their_forms_and_the_longer_first():
    spellings = {"narrow": ["wind turbine", "lorry-n"], "broad": ["turbine", "car"]}
    pieces = marked("Wind-turbines are turbines; lorries need care.", spellings)
    assert "".join(f"[{role}:{text}]" if role else text for text, role in pieces) == (
        "[narrow:Wind-turbines] are [broad:turbines]; [narrow:lorries] need care."
    )


def test_a_notebook_shows_a_pair_as_a_picture_and_other_frames_as_rows(store_of):
    store = store_of([("<u>", "<i>", "<s>", 1), ("v", "<i>", "<s>", 2), ("v", "<i>", "c", 2)])
    rows = store.explain("<u>", "v")
    picture = rows._repr_html_()
    assert '<strong>100%</strong> of <b class="hyponym">&lt;u&gt;</b>' in picture
    assert not any(tag in picture for tag in ("<u>", "<s>", "<script"))
    assert isinstance(rows, pl.DataFrame)
    for other in (rows.head(), rows.filter(section="score"), pickle.loads(pickle.dumps(rows))):
        assert "<svg" not in other._repr_html_()
