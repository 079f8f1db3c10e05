"""The two clients, which drive the same calls with and without blocking."""

from collections.abc import Callable, Coroutine, Iterable, Iterator
from functools import cached_property, wraps
from typing import Any, Concatenate, ParamSpec, TypeVar, cast

import grpc

from firth import _calls, _search
from firth._calls import Steps
from firth._connection import Connection
from firth._errors import error_for
from firth._messages import Floats

P = ParamSpec("P")
T = TypeVar("T")


def _blocking(plan: Callable[P, Steps[T]]) -> Callable[Concatenate[Connection, P], T]:
    @wraps(plan)
    def method(connection: Connection, /, *args: P.args, **kwargs: P.kwargs) -> T:
        steps = plan(*args, **kwargs)
        try:
            request = next(steps)
            while True:
                request = steps.send(connection._send(request))
        except StopIteration as end:
            return cast(T, end.value)
        except grpc.RpcError as error:
            raise error_for(error.code(), error.details()) from None

    return method


def _awaited(
    plan: Callable[P, Steps[T]],
) -> Callable[Concatenate[Connection, P], Coroutine[Any, Any, T]]:
    @wraps(plan)
    async def method(connection: Connection, /, *args: P.args, **kwargs: P.kwargs) -> T:
        steps = plan(*args, **kwargs)
        try:
            request = next(steps)
            while True:
                request = steps.send(await connection._send(request))
        except StopIteration as end:
            return cast(T, end.value)
        except grpc.RpcError as error:
            raise error_for(error.code(), error.details()) from None

    return method


class KeyedVectors(Connection):
    """A space on a firth server, in place of gensim's KeyedVectors. Thread-safe."""

    most_similar = _blocking(_calls.most_similar)
    most_similar_cosmul = _blocking(_calls.most_similar_cosmul)
    most_similar_batch = _blocking(_calls.most_similar_batch)
    most_similar_to_given = _blocking(_calls.most_similar_to_given)
    similar_by_key = _blocking(_calls.similar_by_key)
    similarity = _blocking(_calls.similarity)
    distance = _blocking(_calls.distance)
    n_similarity = _blocking(_calls.n_similarity)
    similarity_matrix = _blocking(_calls.similarity_matrix)
    doesnt_match = _blocking(_calls.doesnt_match)
    rank = _blocking(_calls.rank)
    get_vector = _blocking(_calls.get_vector)
    contains = _blocking(_calls.contains)
    shape = _blocking(_calls.shape)
    words = _blocking(_calls.words)
    embed = _blocking(_calls.embed)
    text_similarity = _blocking(_calls.text_similarity)
    rank_texts = _blocking(_calls.rank_texts)
    expand_query = _blocking(_calls.expand_query)
    search = _blocking(_search.search)
    search_batch = _blocking(_search.search_batch)
    search_documents = _blocking(_search.search_documents)
    documents = _blocking(_search.documents)
    call = _blocking(_calls.call)
    similar_by_word = similar_by_vector = _blocking(_calls.similar_by_key)

    def __getitem__(self, key: str | Iterable[str]) -> Floats:
        return self.get_vector(key)

    def __contains__(self, key: object) -> bool:
        return self.contains(key)

    def __len__(self) -> int:
        return self.shape()[0]

    def __iter__(self) -> Iterator[str]:
        return iter(self.index_to_key)

    @property
    def vector_size(self) -> int:
        return self.shape()[1]

    @cached_property
    def index_to_key(self) -> list[str]:
        """The vocabulary when it was first asked for; words() fetches it afresh."""
        return self.words()

    def close(self) -> None:
        self._channel.close()

    def __enter__(self) -> "KeyedVectors":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class AsyncKeyedVectors(Connection):
    """The same methods for asyncio. `in` cannot be awaited, so use `await contains(word)`."""

    _transport = grpc.aio

    most_similar = _awaited(_calls.most_similar)
    most_similar_cosmul = _awaited(_calls.most_similar_cosmul)
    most_similar_batch = _awaited(_calls.most_similar_batch)
    most_similar_to_given = _awaited(_calls.most_similar_to_given)
    similar_by_key = _awaited(_calls.similar_by_key)
    similarity = _awaited(_calls.similarity)
    distance = _awaited(_calls.distance)
    n_similarity = _awaited(_calls.n_similarity)
    similarity_matrix = _awaited(_calls.similarity_matrix)
    doesnt_match = _awaited(_calls.doesnt_match)
    rank = _awaited(_calls.rank)
    get_vector = _awaited(_calls.get_vector)
    contains = _awaited(_calls.contains)
    shape = _awaited(_calls.shape)
    words = _awaited(_calls.words)
    embed = _awaited(_calls.embed)
    text_similarity = _awaited(_calls.text_similarity)
    rank_texts = _awaited(_calls.rank_texts)
    expand_query = _awaited(_calls.expand_query)
    search = _awaited(_search.search)
    search_batch = _awaited(_search.search_batch)
    search_documents = _awaited(_search.search_documents)
    documents = _awaited(_search.documents)
    call = _awaited(_calls.call)
    similar_by_word = similar_by_vector = _awaited(_calls.similar_by_key)

    async def __getitem__(self, key: str | Iterable[str]) -> Floats:
        return await self.get_vector(key)

    def __contains__(self, key: object) -> bool:
        raise TypeError("use 'await vectors.contains(word)'")

    async def close(self) -> None:
        await self._channel.close()

    async def __aenter__(self) -> "AsyncKeyedVectors":
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()
