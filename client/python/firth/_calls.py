"""Each method once, free of I/O: a generator that yields requests and is sent their replies."""

from collections.abc import Generator, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import grpc
import numpy as np
import numpy.typing as npt

from firth._errors import error_for
from firth._messages import Floats, Message, message_class, set_vector, to_matrix

T = TypeVar("T")
Steps = Generator[Message, Message, T]
Key = str | npt.NDArray[np.floating[Any]]
Terms = Key | Iterable[Key | tuple[Key, float]] | None
Scored = list[tuple[str, float]]

# Well inside the server's limits at any usual dimension.
_BATCH = 2000


@dataclass(frozen=True)
class Embedding:
    """A row for each text, and the words of each that were left out."""

    vectors: Floats
    unknown_words: list[list[str]]


def _request(method: str, /, **fields: object) -> Message:
    return message_class(f"{method}Request")(**fields)


def _checked(result: Message) -> Message:
    if result.HasField("error"):
        raise error_for(result.error.code, result.error.message)
    return result


def _scored(words: Iterable[Message]) -> Scored:
    return [(item.word, item.score) for item in words]


def _pinned(reply: Message) -> str:
    return f"{reply.space.name}@{reply.space.version}"


def _in_batches(requests: Iterable[Message]) -> Steps[list[Message]]:
    """The results of all the requests, from the version that answered the first."""
    results: list[Message] = []
    space = ""
    for request in requests:
        request.space = space
        reply = yield request
        space = _pinned(reply)
        results.extend(reply.results)
    return results


def _slices(items: Sequence[T], size: int = _BATCH) -> list[Sequence[T]]:
    return [items[first : first + size] for first in range(0, len(items), size)]


def _stacked(results: list[Message]) -> Floats:
    return to_matrix([_checked(result).vector for result in results])


def _set_key(target: Message, key: Key) -> None:
    if isinstance(key, str):
        target.word = key
    else:
        set_vector(target.vector, key)


def _add_terms(terms: Message, given: Terms) -> None:
    single = isinstance(given, str) or (isinstance(given, np.ndarray) and given.ndim == 1)
    items: Any = [given] if single else [] if given is None else given
    for item in items:
        term = terms.add()
        if isinstance(item, tuple):
            term.weight = item[1]
        _set_key(term, item[0] if isinstance(item, tuple) else item)


def _search(
    positive: Terms, negative: Terms, topn: int, limit: int | None, method: str, recall: float
) -> Steps[Scored]:
    if topn < 1:
        return []
    request = _request("Neighbors", k=topn, filter={"most_frequent": limit}, recall=recall)
    combination = request.combination
    combination.MergeFrom(message_class("Combination")(method=method))
    _add_terms(combination.positive, positive)
    _add_terms(combination.negative, negative)
    # gensim uses a weight as it is given, on either side.
    for term in combination.negative:
        if term.HasField("weight"):
            term.weight = -term.weight
    return _scored((yield request).neighbors)


def most_similar(
    positive: Terms = None,
    negative: Terms = None,
    topn: int = 10,
    *,
    restrict_vocab: int | None = None,
    recall: float = 0.0,
) -> Steps[Scored]:
    """The words nearest to words, vectors or (word, weight) pairs, by 3CosAdd."""
    return _search(positive, negative, topn, restrict_vocab, "METHOD_ADD", recall)


def most_similar_cosmul(
    positive: Terms = None,
    negative: Terms = None,
    topn: int = 10,
    restrict_vocab: int | None = None,
) -> Steps[Scored]:
    """As most_similar, by 3CosMul."""
    return _search(positive, negative, topn, restrict_vocab, "METHOD_MULTIPLY", 0.0)


def similar_by_key(key: Key, topn: int = 10, restrict_vocab: int | None = None) -> Steps[Scored]:
    """The words nearest to one word or vector."""
    return most_similar([key], topn=topn, restrict_vocab=restrict_vocab)


def most_similar_batch(
    keys: Sequence[Key] | npt.NDArray[np.floating[Any]],
    topn: int = 10,
    *,
    restrict_vocab: int | None = None,
    recall: float = 0.0,
) -> Steps[list[Scored | None]]:
    """The neighbours of each word or row of a matrix, or None for a word that is unknown."""
    limit = {"most_frequent": restrict_vocab} if restrict_vocab else None
    shared = _request("Neighbors", k=max(1, topn), filter=limit, recall=recall)

    def batch_for(part: Sequence[Key]) -> Message:
        batch = _request("BatchNeighbors", requests=[shared] * len(part))
        for request, key in zip(batch.requests, part, strict=True):
            _set_key(request, key)
        return batch

    size = min(_BATCH, 1_000_000 // shared.k or 1)
    results = yield from _in_batches(map(batch_for, _slices(list(keys), size)))
    unknown = grpc.StatusCode.NOT_FOUND.value[0]
    return [
        None
        if result.error.code == unknown
        else _scored(_checked(result).response.neighbors[:topn])
        for result in results
    ]


def most_similar_to_given(key1: str, keys_list: Sequence[str]) -> Steps[str]:
    """The word of `keys_list` that is most like `key1`."""
    scores = yield from similarity_matrix([key1], keys_list, "METRIC_COSINE")
    return keys_list[int(scores.argmax())]


def similarity(w1: str, w2: str) -> Steps[float]:
    return float((yield _request("Similarity", a=w1, b=w2)).score)


def distance(w1: str, w2: str) -> Steps[float]:
    """1 less the cosine."""
    return 1 - float((yield _request("Similarity", a=w1, b=w2, metric="METRIC_COSINE")).score)


def n_similarity(ws1: Sequence[str], ws2: Sequence[str]) -> Steps[float]:
    """The score between the means of two sets of words."""
    return float((yield _request("SetSimilarity", a=ws1, b=ws2)).score)


def similarity_matrix(
    rows: Sequence[str], columns: Sequence[str] | None = None, metric: str | None = None
) -> Steps[npt.NDArray[np.float64]]:
    reply = yield _request("SimilarityMatrix", rows=rows, columns=columns, metric=metric)
    return np.array(reply.scores, np.float64).reshape(len(rows), -1)


def doesnt_match(words: Sequence[str]) -> Steps[str]:
    """The word that fits the others least. Unlike gensim, it raises for an unknown word."""
    return str((yield _request("OddOneOut", words=words)).word)


def rank(key1: str, key2: str) -> Steps[int]:
    return int((yield _request("Rank", a=key1, b=key2)).rank)


def get_vector(key: str | Iterable[str], norm: bool = False) -> Steps[Floats]:
    """A word's vector, or a matrix with a row for each of several words."""
    words = [key] if isinstance(key, str) else list(key)
    requests = (_request("GetVectors", words=part) for part in _slices(words))
    matrix = _stacked((yield from _in_batches(requests)))
    if norm:
        lengths = np.linalg.norm(matrix, axis=1, keepdims=True)
        np.divide(matrix, lengths, out=matrix, where=lengths > 0)
    return matrix[0] if isinstance(key, str) else matrix


def contains(key: object) -> Steps[bool]:
    """Whether get_vector would succeed."""
    if not isinstance(key, str):
        return False
    return not (yield _request("GetVectors", words=[key])).results[0].HasField("error")


def shape() -> Steps[tuple[int, int]]:
    """The number of words and of dimensions."""
    record = (yield _request("DescribeSpace")).record
    return record.words, record.dimension


def words(prefix: str = "", limit: int | None = None) -> Steps[list[str]]:
    """The vocabulary, most frequent first, or the words of it that start with `prefix`."""
    found: list[str] = []
    request = _request("ListWords", prefix=prefix, page_size=min(limit or 100_000, 100_000))
    while True:
        page = yield request
        found.extend(entry.word for entry in page.words)
        request.page_token = page.next_page_token
        if not request.page_token or (limit is not None and len(found) >= limit):
            return found[:limit]


def embed(texts: str | Sequence[str]) -> Steps[Embedding]:
    """A unit vector for each text. It raises NotFoundError for one with no known word."""
    parts = _slices([texts] if isinstance(texts, str) else texts)
    results = yield from _in_batches(_request("Embed", texts=part) for part in parts)
    return Embedding(_stacked(results), [result.coverage.unknown_words[:] for result in results])


def text_similarity(a: str, b: str) -> Steps[float]:
    return float((yield _request("TextSimilarity", a=a, b=b)).score)


def rank_texts(query: str, candidates: Sequence[str]) -> Steps[list[tuple[int, float | None]]]:
    """Each candidate's index and score, best first; None if it has no known word."""
    reply = yield _request("RankTexts", query=query, candidates=candidates)
    return [(item.index, item.score if item.HasField("score") else None) for item in reply.results]


def expand_query(
    query: str,
    topn: int = 20,
    *,
    min_score: float | None = None,
    allow: Sequence[str] | None = None,
    block: Sequence[str] = (),
    unfiltered: bool = False,
) -> Steps[Scored]:
    """Terms to add to a search, with weights for one in which the query's own words weigh 1."""
    if topn < 1:
        return []
    among = None if allow is None else {"words": allow}
    chosen = {"min_score": min_score, "among": among, "exclude": block}
    reply = yield _request("ExpandQuery", query=query, k=topn, filter=chosen, unfiltered=unfiltered)
    return [(term.term, term.weight) for term in reply.terms]


def call(method: str, /, **fields: object) -> Steps[Message]:
    """Any call of service.proto by name, such as call("Cluster", clusters=8). Gives its reply."""
    return (yield _request(method, **fields))
