"""The methods that find documents, as generators like those of _calls."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from google.protobuf import json_format

from firth._calls import Scored, Steps, _checked, _in_batches, _request, _slices
from firth._messages import Floats, Message, to_matrix

Value = str | float | bool
Mode = Literal["keywords", "vectors"] | None


@dataclass(frozen=True)
class Range:
    """Bounds on a field. `min` and `max` are allowed values; `above` and `below` are not."""

    min: Value | None = None
    max: Value | None = None
    above: Value | None = None
    below: Value | None = None


Where = Mapping[str, Value | Sequence[Value] | Range] | None


@dataclass(frozen=True)
class Hit:
    """A document. Each highlight is a start and an end in `snippet`."""

    id: str
    score: float
    fields: dict[str, Any]
    snippet: str
    highlights: list[tuple[int, int]]
    parts: dict[str, float] | None


@dataclass(frozen=True)
class Results:
    """A page of hits, the respelt query if there was one, and the next page's offset if any."""

    hits: list[Hit]
    corrected: str | None
    next_offset: int | None


@dataclass(frozen=True)
class Documents:
    """Every document's id, kept fields and vector, in one order."""

    ids: list[str]
    fields: list[dict[str, Any]]
    vectors: Floats


def _search_request(topn: int, where: Where, mode: Mode, **fields: object) -> Message:
    if topn < 1:
        raise ValueError("topn must be at least 1")
    named_mode = f"SEARCH_MODE_{mode.upper()}" if mode else None
    request = _request("SearchDocuments", k=topn, mode=named_mode, **fields)
    for field, test in (where or {}).items():
        parts: dict[str, object]
        if isinstance(test, Range):
            parts = {name: bound for name, bound in vars(test).items() if bound is not None}
        elif isinstance(test, str | int | float):
            parts = {"equals": test}
        else:
            parts = {"one_of": list(test)}
        json_format.ParseDict({"field": field, **parts}, request.where.add())
    return request


def _results(reply: Message) -> Results:
    names = ("keywords", "meaning", "feedback", "title")
    hits = [
        Hit(
            document.id,
            document.score,
            json_format.MessageToDict(document.fields),
            document.snippet,
            [(span.start, span.end) for span in document.highlights],
            {name: getattr(document.parts, name) for name in names}
            if document.HasField("parts")
            else None,
        )
        for document in reply.documents
    ]
    return Results(hits, reply.corrected_text or None, reply.next_offset or None)


def search(
    text: str | None = None,
    topn: int = 10,
    *,
    like: str | None = None,
    where: Where = None,
    offset: int = 0,
    mode: Mode = None,
    explain: bool = False,
    verbatim: bool = False,
) -> Steps[Results]:
    """The documents that suit a text, or that are like the one with id `like`.

    `where` maps a kept field to a value, a list of values or a Range.
    """
    options = {"offset": offset, "explain": explain, "verbatim": verbatim}
    return _results((yield _search_request(topn, where, mode, text=text, document=like, **options)))


def search_batch(
    texts: Sequence[str], topn: int = 10, *, where: Where = None, mode: Mode = None
) -> Steps[list[Results]]:
    """The results of `search` for each text, all from one version."""
    requests = [_search_request(topn, where, mode, text=text) for text in texts]
    parts = _slices(requests, max(1, 2000 // topn))
    results = yield from _in_batches(_request("BatchSearchDocuments", requests=p) for p in parts)
    return [_results(_checked(result).response) for result in results]


def search_documents(
    text: str | None = None, topn: int = 10, *, like: str | None = None
) -> Steps[Scored]:
    """As `search`, but only each document's id and score."""
    reply = yield _request("SearchDocuments", text=text, document=like, k=topn, ids_only=True)
    return [(document.id, document.score) for document in reply.documents[:topn]]


def documents() -> Steps[Documents]:
    """All of the space's documents, from one version."""
    entries: list[Message] = []
    request = _request("ListDocuments", page_size=500)
    while True:
        page = yield request
        entries.extend(page.documents)
        request.page_token = page.next_page_token
        if not request.page_token:
            return Documents(
                [entry.id for entry in entries],
                [json_format.MessageToDict(entry.fields) for entry in entries],
                to_matrix([entry.vector for entry in entries]),
            )
