"""Client of a firth word-embedding server, with gensim's method names."""

from firth._calls import Embedding
from firth._connection import Tls
from firth._errors import Error, InvalidArgumentError, NotFoundError
from firth._search import Documents, Hit, Range, Results
from firth._vectors import AsyncKeyedVectors, KeyedVectors

__all__ = [
    "AsyncKeyedVectors",
    "Documents",
    "Embedding",
    "Error",
    "Hit",
    "InvalidArgumentError",
    "KeyedVectors",
    "NotFoundError",
    "Range",
    "Results",
    "Tls",
]
