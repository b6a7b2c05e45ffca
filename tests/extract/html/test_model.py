import tracemalloc

import numpy as np

from benchmarks.fitting import Examples, fit
from odysseus_web_mcp.extract.html.content.features import describe
from odysseus_web_mcp.extract.html.content.letters import Letters
from odysseus_web_mcp.extract.html.content.model import (
    Network,
    as_matrix,
    packaged_model,
    page_means,
)
from odysseus_web_mcp.extract.html.content.shape import PageShape
from odysseus_web_mcp.extract.html.page import survey
from tests.extract.html.pages import PROSE, URL, templated


def test_the_packaged_model_was_trained_on_the_features_that_we_compute():
    page = survey(templated(PROSE), URL)
    columns = describe(page.layout, PageShape(page.layout, page.metadata), page.metadata)
    assert tuple(columns) == packaged_model().feature_names
    assert all(np.isfinite(column).all() for column in columns.values())


def test_the_gate_tells_a_shop_from_an_article():
    def gate(body):
        page, model = survey(templated(body), URL), packaged_model()
        shape = PageShape(page.layout, page.metadata)
        columns = describe(page.layout, shape, page.metadata)
        features = as_matrix(columns, model.feature_names, shape.count)
        return model.gate.chances(page_means(features, shape)[:, None])[0]

    products = "".join(
        f'<li class="product"><img src="{n}.jpg"><h3><a href="/{n}">Ash oar, {n} feet</a></h3>'
        f'<p class="price">${n}.00</p><button>Add to cart</button></li>'
        for n in range(5, 29)
    )
    assert gate(f"<h1>Oars</h1><ul>{products}</ul>") > 0.5
    assert gate(f"<article><h1>The harbour</h1>{PROSE}</article>") < 0.5


def test_a_fitted_network_learns_what_no_one_feature_tells():
    features = np.random.default_rng(0).normal(size=(2000, 2)).astype(np.float32).repeat(8, axis=1)
    labels = features[:, 0] * features[:, -1] > 0
    arrays = fit("gate", [Examples(features[:1500], 1.0 * labels[:1500], np.ones(1500))])
    chances = Network.from_arrays(arrays, "gate").chances(features[1500:].T)
    assert ((chances > 0.5) == labels[1500:]).mean() > 0.9


def test_the_letters_of_a_page_near_the_size_limit_fit_a_worker():
    texts = ["The gulls left the harbour at dawn, and came back. " * 4] * 90_000
    tracemalloc.start()
    try:
        letters = Letters(texts)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 150_000_000 and letters.length[0] == len(texts[0])
