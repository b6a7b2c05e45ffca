import numpy as np
import pytest

from odysseus_web_mcp.extract.html.content.features import describe
from odysseus_web_mcp.extract.html.content.forest import Forest
from odysseus_web_mcp.extract.html.content.model import packaged_model
from odysseus_web_mcp.extract.html.content.shape import PageShape
from odysseus_web_mcp.extract.html.page import survey
from tests.extract.html.pages import PROSE, URL, templated


def test_the_packaged_model_was_trained_on_the_features_that_we_compute():
    page = survey(templated(PROSE), URL)
    columns = describe(page.layout, PageShape(page.layout, page.metadata), page.metadata)
    assert tuple(columns) == packaged_model().feature_names
    assert all(np.isfinite(column).all() for column in columns.values())


@pytest.mark.parametrize("blocks", [1, 64, 333])
def test_the_forest_agrees_with_lightgbm(blocks):
    pytest.importorskip("lightgbm")
    from benchmarks.fitting import Examples, fit_trees, pack_trees

    random = np.random.default_rng(0)
    features = random.normal(size=(4000, 6)).astype(np.float32)
    labels = (features[:, 0] * features[:, 1] + features[:, 2] > 0).astype(float)
    booster = fit_trees(Examples(features, labels, np.ones(len(labels))), random, trees=10)
    forest = Forest.from_arrays(pack_trees(booster.dump_model()["tree_info"]))
    expected = booster.predict(features[:blocks], raw_score=True)
    assert forest.log_odds(features[:blocks].T) == pytest.approx(expected, abs=0.002)
