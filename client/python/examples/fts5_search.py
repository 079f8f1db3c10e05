"""Full-text search with SQLite's FTS5, and firth to expand each query.

firth train docs.jsonl --name docs --model search --text-field title,text
firth serve &
python3 fts5_search.py docs.jsonl docs "boundary layer heating"
"""

import argparse
import json
import re
import sqlite3
from collections import Counter
from pathlib import Path

import firth

# bm25() has no weight for each term, so each term is matched alone and the scores are summed.
SEARCH = """
    WITH matches AS MATERIALIZED (
        SELECT documents.id, -bm25(documents) * terms.value AS score
        FROM json_each(:terms) AS terms CROSS JOIN documents
        WHERE documents MATCH terms.key
    )
    SELECT id, sum(score) AS total FROM matches GROUP BY id ORDER BY total DESC, id LIMIT :limit
"""


def build_index(path: Path) -> sqlite3.Connection:
    """Indexes JSON Lines with the fields id, text and perhaps title."""
    database = sqlite3.connect(":memory:")
    # A search space gives one form of each word, so the engine must stem.
    database.execute(
        "CREATE VIRTUAL TABLE documents USING fts5(id UNINDEXED, body, tokenize=porter)"
    )
    with path.open(encoding="utf-8-sig") as lines:
        documents = (json.loads(line) for line in lines if line.strip())
        rows = ((str(doc["id"]), f"{doc.get('title', '')} {doc['text']}") for doc in documents)
        database.executemany("INSERT INTO documents VALUES (?, ?)", rows)
    return database


def search(
    database: sqlite3.Connection, query: str, expansion: list[tuple[str, float]], limit: int
) -> list[tuple[str, float]]:
    weights = {**dict(expansion), **Counter(re.findall(r"\w+", query.lower()))}
    # In quotes a term is text to FTS5, whatever it holds.
    terms = {'"{}"'.format(term.replace('"', '""')): weight for term, weight in weights.items()}
    return database.execute(
        SEARCH, {"terms": json.dumps(terms, ensure_ascii=False), "limit": limit}
    ).fetchall()


def main() -> None:
    parser = argparse.ArgumentParser(description="Search documents with an expanded query.")
    parser.add_argument("documents", type=Path)
    parser.add_argument("space")
    parser.add_argument("query")
    parser.add_argument("--server", default="localhost:50051")
    args = parser.parse_args()
    with firth.KeyedVectors(args.server, args.space) as vectors:
        expansion = vectors.expand_query(args.query)
    for document, score in search(build_index(args.documents), args.query, expansion, 10):
        print(f"{document}\t{score:.3f}")


if __name__ == "__main__":
    main()
