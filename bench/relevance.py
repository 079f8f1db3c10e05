"""A judged collection, its score by trec_eval, and the baseline: stemmed BM25 in Tantivy."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from statistics import mean

import pytrec_eval
import tantivy

from measure import print_table

Ranking = dict[str, float]  # Documents' ids and their scores.


class Collection:
    """A folder with docs.jsonl, queries.tsv and qrels.txt."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.name = folder.name
        with (folder / "docs.jsonl").open() as lines:
            self.documents = {
                str(doc["id"]): f"{doc['title']} {doc['text']}" for doc in map(json.loads, lines)
            }
        self.grades: dict[str, dict[str, int]] = defaultdict(dict)
        with (folder / "qrels.txt").open() as lines:
            for query, _, document, grade in map(str.split, lines):
                self.grades[query][document] = int(grade)
        with (folder / "queries.tsv").open() as lines:
            rows = (line.rstrip("\n").split("\t") for line in lines)
            self.queries = {query: text for query, text in rows if query in self.grades}

    def ndcg(self, search: Callable[[str], Ranking]) -> float:
        """The mean nDCG@10, times 100. A query that finds nothing scores 0."""
        rankings = {query: search(text) for query, text in self.queries.items()}
        scores = pytrec_eval.RelevanceEvaluator(self.grades, {"ndcg_cut.10"}).evaluate(rankings)
        return 100 * float(sum(s["ndcg_cut_10"] for s in scores.values())) / len(self.queries)


def analyzer_for(collection: Collection) -> tantivy.TextAnalyzer:
    """What an engine's user would set up. A name ending in -de is German, and in -zh Chinese."""
    if collection.name.endswith("-zh"):
        return tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.ngram(2, 2)).build()
    language = "german" if collection.name.endswith("-de") else "english"
    return (
        tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.simple())
        .filter(tantivy.Filter.lowercase())
        .filter(tantivy.Filter.stopword(language))
        .filter(tantivy.Filter.stemmer(language))
        .build()
    )


class Engine:
    """A collection in Tantivy, whose BM25 has k1 1.2 and b 0.75."""

    def __init__(self, collection: Collection) -> None:
        self.ids = list(collection.documents)
        self.analyzer = analyzer_for(collection)
        fields = tantivy.SchemaBuilder()
        fields.add_text_field("body", tokenizer_name="words", index_option="freq")
        fields.add_unsigned_field("row", fast=True)
        self.schema = fields.build()
        index = tantivy.Index(self.schema)
        index.register_tokenizer("words", self.analyzer)
        writer = index.writer(num_threads=1)
        for row, text in enumerate(collection.documents.values()):
            writer.add_document(tantivy.Document.from_dict({"body": text, "row": row}, self.schema))
        writer.commit()
        index.reload()
        self.searcher = index.searcher()

    def search(
        self, text: str, expansion: Iterable[tuple[str, float]] = (), limit: int = 10
    ) -> Ranking:
        """Each of the text's words weighs 1, and each term of the expansion its own weight."""
        weights: dict[str, float] = defaultdict(float, Counter(self.analyzer.analyze(text)))
        for term, weight in expansion:
            for token in self.analyzer.analyze(term):
                weights[token] += weight
        clauses = [
            (tantivy.Occur.Should, tantivy.Query.boost_query(self.term_query(token), weight))
            for token, weight in weights.items()
        ]
        hits = self.searcher.search(tantivy.Query.boolean_query(clauses), limit, count=False).hits
        rows = self.searcher.fast_field_values("row", [address for _, address in hits])
        return {self.ids[row]: score for row, (score, _) in zip(rows, hits, strict=True)}

    def term_query(self, token: str) -> tantivy.Query:
        return tantivy.Query.term_query(self.schema, "body", token, index_option="freq")


def print_scores(scores: Mapping[str, Mapping[str, float]]) -> None:
    """From each collection's scores by method, a row for each method. XQuAD is not in the mean."""
    averaged: Sequence[str] = [name for name in scores if not name.startswith("xquad")]
    rows = [
        [
            method,
            *(f"{column[method]:.1f}" for column in scores.values()),
            f"{mean(scores[name][method] for name in averaged):.1f}" if averaged else "",
        ]
        for method in next(iter(scores.values()))
    ]
    print_table(["nDCG@10", *scores, "Mean, without XQuAD"], rows)
