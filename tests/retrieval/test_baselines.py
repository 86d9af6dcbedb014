"""The baseline engines, beside values from elsewhere."""

import math
import random

import bm25s
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import dwellsim
from dwellsim.retrieval.bm25 import FIELD_WEIGHTS, Bm25Engine, TermIndex, terms_in
from dwellsim.retrieval.corpus import CorpusDocument
from dwellsim.retrieval.dense import DenseEngine, TextEncoder
from dwellsim.retrieval.scoring import interval

WORDS = ["red", "bikes", "bike", "the", "12:00", "dock", "7", "arrival", "arrived", "Oak"]


def documents(*texts):
    return [CorpusDocument(str(n), "", text.split("\n")) for n, text in enumerate(texts)]


@settings(max_examples=25)
@given(st.integers(0, 2**32))
def test_bm25_gives_the_scores_of_bm25s(seed):
    draw = random.Random(seed)
    lines = [f"name: {' '.join(draw.choices(WORDS, k=draw.randint(1, 5)))}" for _ in range(8)]
    texts = ["\n".join(draw.choices(lines, k=draw.randint(1, 4))) for _ in range(20)]
    query = " ".join(["name", *draw.choices(WORDS, k=3)])
    theirs = bm25s.BM25(k1=0.9, b=0.4, method="lucene")
    theirs.index([terms_in(text) for text in texts], show_progress=False)
    ours = Bm25Engine(TermIndex(documents(*texts))).scores(query)
    assert ours == pytest.approx(theirs.get_scores(terms_in(query)), rel=1e-4)


def test_bm25f_weights_a_term_by_its_field():
    corpus = documents("category: red\nname: x", "category: x\nname: red", "category: y\nname: z")
    scores = Bm25Engine(TermIndex(corpus), FIELD_WEIGHTS).scores("red")
    rarity = math.log(1 + (3 - 2 + 0.5) / (2 + 0.5))  # all fields have their usual length
    assert scores == pytest.approx([rarity * 4 / (0.9 + 4), rarity * 1 / (0.9 + 1), 0])


def test_the_interval_of_a_mean_is_about_students():
    values = np.random.default_rng(1).beta(2, 3, 200)
    expected = stats.t.interval(0.95, 199, values.mean(), stats.sem(values))
    assert interval(values) == pytest.approx(expected, abs=0.003)


@pytest.fixture(scope="module")
def encoder():
    try:
        return TextEncoder("Xenova/all-MiniLM-L6-v2")
    except dwellsim.InputError as error:
        pytest.skip(f"The model must be downloaded once from huggingface.co. {error}")


def test_embeddings_have_the_cosines_that_sentence_transformers_publishes(encoder):
    # From its quickstart. Our weights are rounded to 8 bits.
    texts = ["The weather is lovely today.", "It's so sunny outside!", "He drove to the stadium."]
    vectors = encoder.vectors(texts)
    cosines = (vectors @ vectors.T)[np.triu_indices(3, 1)]
    assert cosines == pytest.approx([0.6660, 0.1046, 0.1411], abs=0.03)


def test_the_dense_engine_finds_a_synonym(encoder):
    corpus = documents("category: refrigerator, in the kitchen", "category: bed", "category: sofa")
    engine = DenseEngine(corpus, encoder, lambda _: None)
    assert [engine.scores(query).argmax() for query in ("fridge", "couch")] == [0, 2]


def test_a_folder_with_no_model_is_refused_and_nothing_is_written(tmp_path):
    run = dwellsim.run("assisted-living", duration="10min")
    with pytest.raises(dwellsim.InputError, match=r"could not be loaded.*tokenizer\.json"):
        dwellsim.topics(run, tmp_path / "test", dense=True, model=str(tmp_path))
    assert not (tmp_path / "test").exists()
