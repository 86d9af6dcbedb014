"""Two baselines that rank by words: BM25 over a whole document, and BM25F over its fields."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain

import numpy as np
import snowballstemmer
from numpy.typing import NDArray

from dwellsim.retrieval.corpus import CorpusDocument

#: Anserini's defaults.
K1, B = 0.9, 0.4
#: The fields of BM25F, by the first word of a line. Any other line is in the last.
_FIELDS = {"time": 0, "level": 1, "category": 1, "name": 2, "attribute": 3, "state": 4}
_FIELDS |= {"reading": 4, "free": 4, "last": 5, "in": 6, "came": 6, "holds": 6}
_OTHER_FIELD = 7
#: Their weights, in that order.
FIELD_WEIGHTS = (4.0, 4.0, 1.0, 2.0, 2.0, 0.5, 1.0, 0.5)
#: Lucene's English list.
_STOP_TEXT = """a an and are as at be but by for if in into is it no not of on or such that the
their then there these they this to was will with"""
_STOP_WORDS = frozenset(_STOP_TEXT.split())
#: A time, a date or a decimal number is one term.
_TERM = re.compile(r"\d+(?:[.:-]\d+)+|[^\W_]+")
_STEMMER = snowballstemmer.stemmer("porter")


@lru_cache(maxsize=100_000)  # the crawls of a collection have most lines in common
def terms_in(text: str) -> list[str]:
    return [_stem(word) for word in _TERM.findall(text.casefold()) if word not in _STOP_WORDS]


@lru_cache(maxsize=200_000)
def _stem(word: str) -> str:
    return str(_STEMMER.stemWord(word)) if word.isalpha() else word


class TermIndex:
    """An inverted index: for each term, the document and the field of each of its occurrences.

    Most lines are in many documents, so each distinct line is split into terms only once.
    """

    def __init__(self, documents: Sequence[CorpusDocument]) -> None:
        self.size = len(documents)
        lines: dict[str, int] = {}
        all_lines = chain.from_iterable(each.lines for each in documents)
        used = np.array([lines.setdefault(line, len(lines)) for line in all_lines], np.int32)
        owners = np.repeat(np.arange(self.size, dtype=np.int32), [len(d.lines) for d in documents])
        self.terms: dict[str, int] = {}
        split = [[self.terms.setdefault(t, len(self.terms)) for t in terms_in(n)] for n in lines]
        self._line_fields = np.array([_field_of(line) for line in lines], np.int8)
        lengths = np.array([len(each) for each in split], np.int32)
        #: The number of terms in each field of each document.
        self.lengths = np.bincount(
            owners.astype(np.int64) * len(FIELD_WEIGHTS) + self._line_fields[used],
            lengths[used],
            self.size * len(FIELD_WEIGHTS),
        ).reshape(self.size, -1)
        terms = np.fromiter(chain.from_iterable(split), np.int32)
        self._lines_of = _Lists(terms, np.repeat(np.arange(len(lines)), lengths), len(self.terms))
        self._documents_of = _Lists(used, owners, len(lines))

    def occurrences(self, term: str) -> tuple[NDArray[np.intp], NDArray[np.int8]]:
        lines = self._lines_of.joined([self.terms[term]] if term in self.terms else [])
        fields = np.repeat(self._line_fields[lines], self._documents_of.lengths[lines])
        return self._documents_of.joined(lines), fields


class _Lists:
    """A list of values for each key."""

    def __init__(self, keys: NDArray[np.int32], values: NDArray[np.integer], count: int) -> None:
        self.values = values[np.argsort(keys, kind="stable")].astype(np.intp)
        self.lengths = np.bincount(keys, minlength=count)
        self.ends = np.cumsum(self.lengths)

    def joined(self, keys: Sequence[int] | NDArray[np.intp]) -> NDArray[np.intp]:
        lengths = self.lengths[keys := np.asarray(keys, np.intp)]
        shifts = np.repeat(self.ends[keys] - np.cumsum(lengths), lengths)
        values: NDArray[np.intp] = self.values[shifts + np.arange(len(shifts))]
        return values


def _field_of(line: str) -> int:
    return _FIELDS.get(line.partition(" ")[0].removesuffix(":"), _OTHER_FIELD)


class Bm25Engine:
    """A search engine that ranks by BM25 as Lucene defines it; or, with `weights`, by BM25F.

    BM25F weights a term's frequency in each field, and corrects it for the length of that field
    (Robertson, Zaragoza and Taylor, 2004).
    """

    def __init__(self, index: TermIndex, weights: Sequence[float] | None = None) -> None:
        self.index = index
        lengths = index.lengths if weights else index.lengths.sum(axis=1, keepdims=True)
        usual = lengths.sum(axis=0) / np.maximum((lengths > 0).sum(axis=0), 1)
        worth = np.array(weights or 1.0) / (1 - B + B * lengths / np.maximum(usual, 1))
        #: What one occurrence counts for, in each field of each document.
        self._worth = np.broadcast_to(worth, index.lengths.shape)
        self._term_scores = lru_cache(maxsize=200)(self._scores_of)

    def scores(self, query: str) -> NDArray[np.float32]:
        total = np.zeros(self.index.size, np.float32)
        for term in terms_in(query):
            total += self._term_scores(term)
        return total

    def _scores_of(self, term: str) -> NDArray[np.float32]:
        documents, fields = self.index.occurrences(term)
        frequency = np.bincount(documents, self._worth[documents, fields], self.index.size)
        having = np.count_nonzero(frequency)
        rarity = np.log(1 + (self.index.size - having + 0.5) / (having + 0.5))
        scores: NDArray[np.float32] = (rarity * frequency / (K1 + frequency)).astype(np.float32)
        return scores
