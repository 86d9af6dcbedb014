"""A baseline that ranks by the cosine between the embeddings of a query and a document."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from dwellsim.core import extras
from dwellsim.core.errors import InputError, quoted
from dwellsim.core.options import Option
from dwellsim.retrieval.corpus import CorpusDocument

_FILES = "onnx/model_quantized.onnx", "tokenizer.json"
_MOST_TOKENS, _AT_ONCE = 256, 16


class TextEncoder:
    """A sentence-embedding model in ONNX form, from a folder or from Hugging Face."""

    def __init__(self, model: str) -> None:
        extras.require("dense", Option.DENSE)
        import onnxruntime
        from tokenizers import Padding, Tokenizer, Truncation

        weights, vocabulary = (_file(model, name) for name in _FILES)
        self.session = onnxruntime.InferenceSession(weights, providers=["CPUExecutionProvider"])
        tokenizer = Tokenizer.from_file(vocabulary)
        tokenizer.padding, tokenizer.truncation = Padding(), Truncation(_MOST_TOKENS)
        self.tokenizer = tokenizer.compile()

    def vectors(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """The mean of each text's token embeddings, with a length of 1."""
        encoded = self.tokenizer.encode_batch(list(texts))
        keys = {
            "input_ids": "ids",
            "attention_mask": "attention_mask",
            "token_type_ids": "type_ids",
        }
        inputs = {
            each.name: np.array([getattr(text, keys[each.name]) for text in encoded], np.int64)
            for each in self.session.get_inputs()
        }
        tokens = self.session.run(None, inputs)[0]
        sums = (tokens * inputs["attention_mask"][..., None].astype(np.float32)).sum(axis=1)
        vectors: NDArray[np.float32] = sums / np.linalg.norm(sums, axis=1, keepdims=True)
        return vectors


def _file(model: str, name: str) -> str:
    from huggingface_hub import hf_hub_download

    try:
        if Path(model).is_dir():
            return str(Path(model, name).resolve(strict=True))
        return str(hf_hub_download(model, name))
    except (OSError, ValueError) as error:
        cause = str(error).strip().partition("\n")[0]
        advice = f"Give a model or a folder that has {' and '.join(_FILES)}."
        message = f"{quoted(model)} could not be loaded: {cause} {advice}"
        raise InputError.at(Option.MODEL, message) from None


class DenseEngine:
    """A search engine that compares a query's embedding with that of every document."""

    def __init__(
        self,
        documents: Sequence[CorpusDocument],
        encoder: TextEncoder,
        on_progress: Callable[[str], object],
    ) -> None:
        self.encoder = encoder
        texts = ["\n".join([each.title, *each.lines]) for each in documents]
        order = np.argsort(
            [len(text) for text in texts], kind="stable"
        )  # so that little is padding
        parts = []
        for first in range(0, len(texts), _AT_ONCE):
            if first % (250 * _AT_ONCE) == 0:
                on_progress(f"Embedded {first:,} of {len(texts):,} documents")
            parts.append(encoder.vectors([texts[n] for n in order[first : first + _AT_ONCE]]))
        self.vectors = np.concatenate(parts)[order.argsort()]

    def scores(self, query: str) -> NDArray[np.float32]:
        scores: NDArray[np.float32] = self.vectors @ self.encoder.vectors([query])[0]
        return scores
