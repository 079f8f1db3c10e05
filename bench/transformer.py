"""nDCG@10 of all-MiniLM-L6-v2, alone and mixed with stemmed BM25, to set beside retrieval.py's.

The model comes from Hugging Face and runs in ONNX Runtime on one thread. As in
sentence-transformers, a text is the mean of its first 256 tokens' vectors, at length 1.
It needs onnxruntime, huggingface_hub and tokenizers 1.0, besides what retrieval.py needs.
"""

import argparse
import hashlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import numpy.typing as npt
import onnxruntime
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer, Truncation

from relevance import Collection, Engine, Ranking, print_scores

Array = npt.NDArray[np.float32]
MODEL = "Xenova/all-MiniLM-L6-v2"
MAX_TOKENS = 256
TEXTS_IN_A_FILE = 256
KEYWORD_WEIGHTS = (0.5, 1.0)


class Encoder:
    def __init__(self, cache: Path) -> None:
        self.cache = cache
        cache.mkdir(parents=True, exist_ok=True)
        tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
        tokenizer.padding = None
        tokenizer.truncation = Truncation(MAX_TOKENS)
        self.tokenizer = tokenizer.compile()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self.model = onnxruntime.InferenceSession(
            hf_hub_download(MODEL, "onnx/model.onnx"), options
        )

    def embed_one(self, text: str) -> Array:
        ids = np.array([self.tokenizer.encode(text).ids], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": 0 * ids}
        vector: Array = self.model.run(None, inputs)[0][0].mean(axis=0)
        return vector / np.linalg.norm(vector)

    def embed(self, texts: Sequence[str]) -> Array:
        """Keeps its work in the cache, so that a stopped run goes on where it was."""
        parts = []
        for first in range(0, len(texts), TEXTS_IN_A_FILE):
            part = texts[first : first + TEXTS_IN_A_FILE]
            path = self.cache / f"{hashlib.sha256(repr(part).encode()).hexdigest()[:32]}.npy"
            if not path.exists():
                np.save(self.cache / "unfinished.npy", [self.embed_one(text) for text in part])
                (self.cache / "unfinished.npy").rename(path)
            parts.append(np.load(path))
        return np.concatenate(parts)


def standardized(scores: Array) -> Array:
    standard: Array = (scores - scores.mean()) / (scores.std() or 1)
    return standard


def score_collection(collection: Collection, encoder: Encoder) -> dict[str, float]:
    engine = Engine(collection)
    documents = encoder.embed(list(collection.documents.values()))
    texts = list(collection.queries.values())
    queries = dict(zip(texts, encoder.embed(texts), strict=True))

    def search(text: str, keyword_weight: float) -> Ranking:
        matches = engine.search(text, limit=len(documents))
        keywords = np.array([matches.get(name, 0) for name in engine.ids], dtype=np.float32)
        scores = standardized(documents @ queries[text]) + keyword_weight * standardized(keywords)
        return {engine.ids[row]: float(scores[row]) for row in np.argsort(-scores)[:10]}

    def ndcg(keyword_weight: float) -> float:
        return collection.ndcg(lambda text: search(text, keyword_weight))

    return {
        "Tantivy's stemmed BM25": collection.ndcg(engine.search),
        "MiniLM": ndcg(0),
        **{f"z(MiniLM) + {weight:g} z(BM25)": ndcg(weight) for weight in KEYWORD_WEIGHTS},
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("collections", type=Path, nargs="+")
    parser.add_argument("--cache", type=Path, required=True, help="a folder for the embeddings")
    args = parser.parse_args()
    encoder = Encoder(args.cache)
    print_scores({c.name: score_collection(c, encoder) for c in map(Collection, args.collections)})


if __name__ == "__main__":
    main()
