"""Document search on a million passages of 40 words: training, serving and updating, beside peers.

The stages keep their work in --folder, and run in this order:
  train    firth, and all-MiniLM-L6-v2 on a sample
  index    the peers: Tantivy with FAISS HNSW, and LanceDB. They are given firth's vectors
  serve    queries a second on one core, and firth's agreement with its exhaustive search
  update   the time until 1,000 changed documents are served, and what they add to the disk
It needs faiss-cpu, lancedb, firth's Python client, and what transformer.py needs.
"""

import argparse
import asyncio
import itertools
import json
import os
import random
import re
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import faiss
import numpy as np
import numpy.typing as npt
import tantivy

import firth
from measure import Server, Step, output_of, parser_for, run, serving, verdict

Floats = npt.NDArray[np.float32]
Search = Callable[[str, Floats], object]
WORDS = 40
DEPTH = 100  # Each of a hybrid peer's two lists, as deep as the list that firth ranks closely.


def passages(args: argparse.Namespace) -> Iterator[str]:
    with args.corpus.open() as lines:
        words = (word for line in lines for word in line.split())
        for _ in range(args.passages):
            yield " ".join(itertools.islice(words, WORDS))


def queries(args: argparse.Namespace) -> dict[str, list[str]]:
    """Real questions, and two to four longer words that stand near each other in a passage."""
    chooser = random.Random(args.seed)
    questions = [line.split("\t")[1] for line in args.questions.read_text().splitlines()]
    keywords = []
    for text in itertools.islice(passages(args), args.seed, None, args.passages // 500):
        words = [word for word in text.split() if len(word) > 3][:8]
        keywords.append(" ".join(chooser.sample(words, min(len(words), chooser.randint(2, 4)))))
    return {"questions": questions[args.seed % 2 :: 2][:500], "keywords": [*filter(None, keywords)]}


def train(args: argparse.Namespace) -> None:
    from transformer import Encoder

    with (args.folder / "docs.jsonl").open("w") as out:
        for number, text in enumerate(passages(args)):
            out.write(json.dumps({"id": str(number), "text": text}) + "\n")
    flags = ["--name", "wiki", "--model", "search", "--store", args.folder / "store"]
    cost = run([Step([args.firth, "train", args.folder / "docs.jsonl", *flags])])
    sample = list(itertools.islice(passages(args), 0, None, args.passages // 500))
    encoder = Encoder(args.folder / "cache")
    start = time.perf_counter()
    for text in sample:
        encoder.embed_one(text)
    # One thread is timed, and the transformer is credited with perfect use of all the cores.
    seconds = (time.perf_counter() - start) / len(sample) * args.passages / (os.cpu_count() or 1)
    print(f"firth {cost.seconds:.1f} s and {cost.peak_mb:.0f} MB; MiniLM {seconds:.0f} s")
    print(verdict(seconds / cost.seconds, 20))


def keyword_index(folder: Path) -> tantivy.Index:
    fields = tantivy.SchemaBuilder()
    fields.add_text_field("text", tokenizer_name="words", index_option="freq")
    fields.add_unsigned_field("row", fast=True)
    (folder / "tantivy").mkdir(exist_ok=True)
    index = tantivy.Index(fields.build(), path=str(folder / "tantivy"))
    builder = tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.simple())
    for step in (tantivy.Filter.lowercase(), tantivy.Filter.stopword("english")):
        builder = builder.filter(step)
    index.register_tokenizer("words", builder.filter(tantivy.Filter.stemmer("english")).build())
    return index


def index_peers(args: argparse.Namespace) -> None:
    import lancedb
    import pyarrow as pa
    from lancedb.index import FTS, IvfPq

    flags = ["--documents", "--format", "npy", "--store", args.folder / "store"]
    output_of(args.firth, "export", "wiki@1", args.folder / "vectors.npy", *flags)
    vectors = np.load(args.folder / "vectors.npy", mmap_mode="r")
    writer = keyword_index(args.folder).writer(heap_size=1_000_000_000, num_threads=1)
    for row, text in enumerate(passages(args)):
        document = tantivy.Document(text=text)
        document.add_unsigned("row", row)
        writer.add_document(document)
    writer.commit()
    graph = faiss.IndexHNSWFlat(vectors.shape[1], 16, faiss.METRIC_INNER_PRODUCT)
    graph.add(vectors)
    faiss.write_index(graph, str(args.folder / "hnsw.faiss"))
    column = pa.FixedSizeListArray.from_arrays(pa.array(vectors.reshape(-1)), vectors.shape[1])
    rows = pa.table({"text": list(passages(args)), "vector": column})
    table = lancedb.connect(args.folder / "lance").create_table("wiki", rows, mode="overwrite")
    table.create_index("text", config=FTS())
    table.create_index("vector", config=IvfPq(distance_type="dot"))


def peers(folder: Path) -> dict[str, Search]:
    import lancedb

    faiss.omp_set_num_threads(1)
    graph = faiss.read_index(str(folder / "hnsw.faiss"))
    graph.hnsw.efSearch = DEPTH
    index = keyword_index(folder)
    searcher = index.searcher()
    table = lancedb.connect(folder / "lance").open_table("wiki")

    def joined(text: str, vector: Floats) -> object:
        query = index.parse_query(re.sub(r"\W", " ", text.lower()), ["text"])
        hits = searcher.search(query, DEPTH, count=False).hits
        by_words = searcher.fast_field_values("row", [address for _, address in hits])
        fused: dict[int, float] = {}
        for rows in (by_words, graph.search(vector[None], DEPTH)[1][0].tolist()):
            for rank, row in enumerate(rows):
                fused[row] = fused.get(row, 0) + 1 / (60 + rank)
        return sorted(fused, key=fused.__getitem__, reverse=True)[:10]

    def lance(text: str, vector: Floats) -> object:
        return table.search(query_type="hybrid").vector(vector).text(text).limit(10).to_arrow()

    return {"Tantivy and FAISS HNSW": joined, "LanceDB": lance}


def cpu_seconds(server: Server) -> float:
    tasks = Path(f"/proc/{server.pid}/task").glob("*/schedstat")
    return sum(int(task.read_text().split()[0]) for task in tasks) / 1e9


async def served_rate(server: Server, texts: Sequence[str], ids: bool) -> float:
    """Single gRPC calls, 32 at once, for each second of the server's core. One round warms it."""
    async with firth.AsyncKeyedVectors(server.address, "wiki@1") as client:

        async def ask(share: Sequence[str]) -> None:
            for text in share:
                await client.call("SearchDocuments", text=text, ids_only=ids)

        for _ in range(2):
            start = cpu_seconds(server)
            await asyncio.gather(*(ask(texts[first::32]) for first in range(32)))
    return len(texts) / (cpu_seconds(server) - start)


def peer_rate(search: Search, texts: Sequence[str], vectors: Floats) -> float:
    for _ in range(2):
        start = time.process_time()
        for text, vector in zip(texts, vectors, strict=True):
            search(text, vector)
    return len(texts) / (time.process_time() - start)


def serve(args: argparse.Namespace) -> None:
    others = peers(args.folder)
    with (
        serving(args.firth, args.folder / "store", "--precompute", 0, core=0) as server,
        firth.KeyedVectors(server.address, "wiki@1") as client,
    ):
        for kind, texts in queries(args).items():
            rate = asyncio.run(served_rate(server, texts, ids=True))
            with_snippets = asyncio.run(served_rate(server, texts, ids=False))
            print(f"{kind}: firth {rate:.0f} a second, and {with_snippets:.0f} with snippets")
            vectors = client.embed([f"{text} the" for text in texts]).vectors
            for name, search in others.items():
                count = 100 if name == "LanceDB" else len(texts)
                peer = peer_rate(search, texts[:count], vectors[:count])
                print(f"  {name}: {peer:.0f} a second, {verdict(rate / peer, 2)}")
            agreed = total = 0
            for text in texts:
                exact = client.call("SearchDocuments", text=text, ids_only=True, exhaustive=True)
                found = dict(client.search_documents(text))
                agreed += sum(document.id in found for document in exact.documents)
                total += len(exact.documents)
            print(f"  the top ten agree {100 * agreed / total:.1f}% (target 98%)")
        private, shared = server.memory_mb("RssAnon"), server.memory_mb("RssFile")
        print(f"firth's memory: {private:.0f} MB of its own, and {shared:.0f} MB of mapped files")


def update(args: argparse.Namespace) -> None:
    store = args.folder / "store"
    marker = "walrus" + "".join(random.choices("bcdfg", k=8))
    with (args.folder / "changed.jsonl").open("w") as out:
        for number, text in enumerate(itertools.islice(passages(args), 1000)):
            changed = {"id": str(number * (args.passages // 1000)), "text": f"{text} {marker}"}
            out.write(json.dumps(changed) + "\n")

    def disk_mb() -> float:
        return int(output_of("du", "-sB1", store).split()[0]) / 1e6

    with (
        serving(args.firth, store, "--precompute", 0) as server,
        firth.KeyedVectors(server.address, "wiki") as client,
    ):
        before, start = disk_mb(), time.perf_counter()
        output_of(args.firth, "update", "wiki", args.folder / "changed.jsonl", "--store", store)
        published = time.perf_counter() - start
        while not client.search(marker, verbatim=True).hits and time.perf_counter() < start + 60:
            time.sleep(0.01)
        served = time.perf_counter() - start
    print(f"published in {published:.2f} s, and served after {served:.2f} s (target 3 s)")
    print(f"{disk_mb() - before:.1f} MB more than {before:.0f} MB (target 10 MB)")


def main() -> None:
    stages = {"train": train, "index": index_peers, "serve": serve, "update": update}
    parser = parser_for(__doc__)
    parser.add_argument("stages", nargs="+", choices=stages)
    parser.add_argument("--corpus", type=Path, required=True, help="plain text")
    parser.add_argument("--questions", type=Path, required=True, help="ID<tab>QUESTION lines")
    parser.add_argument("--folder", type=Path, required=True)
    parser.add_argument("--passages", type=int, default=1_000_000)
    parser.add_argument("--seed", type=int, default=1, help="0 gives the queries of the tuning")
    args = parser.parse_args()
    args.folder.mkdir(exist_ok=True)
    for stage in args.stages:
        stages[stage](args)


if __name__ == "__main__":
    main()
