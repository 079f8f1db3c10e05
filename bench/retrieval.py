"""nDCG@10 of firth's search beside Tantivy's stemmed BM25, and of Tantivy with firth's expansion.

Each collection is a folder with docs.jsonl, queries.tsv and qrels.txt, and gets spaces trained on
its own documents with no options but the model and the fields. It needs tantivy and pytrec_eval,
and client/python on PYTHONPATH.
"""

import json
import tempfile
from pathlib import Path

import firth
from measure import Step, output_of, parser_for, run, serving
from relevance import Collection, Engine, print_scores

MODELS = {"search": "--model search", "default": "", "lsa": "--model lsa"}


def train(executable: Path, store: Path, collection: Collection, model: str) -> None:
    name = f"{collection.name}-{model}"
    if not (store / name).exists():
        command = [executable, "train", collection.folder / "docs.jsonl", "--store", store]
        run(
            [Step([*command, "--name", name, "--text-field", "title,text", *MODELS[model].split()])]
        )


def own_scores(
    executable: Path, store: Path, collection: Collection, model: str
) -> dict[str, float]:
    name = f"{collection.name}-{model}"
    reply = output_of(executable, "eval", name, collection.folder, "--store", store, "--json")
    ndcg = json.loads(reply)["scores"][0]
    scores = {f"firth, {model}": 100 * ndcg["value"]}
    if "keywords_value" in ndcg:
        scores[f"firth, {model}, keywords only"] = 100 * ndcg["keywords_value"]
    return scores


def expanded_score(engine: Engine, collection: Collection, address: str, model: str) -> float:
    with firth.KeyedVectors(address, f"{collection.name}-{model}") as space:
        return collection.ndcg(lambda text: engine.search(text, space.expand_query(text)))


def score_collection(
    executable: Path, store: Path, collection: Collection, models: list[str]
) -> dict[str, float]:
    engine = Engine(collection)
    scores = {"Tantivy's stemmed BM25": collection.ndcg(engine.search)}
    for model in models:
        train(executable, store, collection, model)
        if model != "default":
            scores |= own_scores(executable, store, collection, model)
    with serving(executable, store) as server:
        for model in models:
            score = expanded_score(engine, collection, server.address, model)
            scores[f"Tantivy, expanded by {model}"] = score
    return scores


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("collections", type=Path, nargs="+")
    parser.add_argument("--models", nargs="+", choices=MODELS, default=list(MODELS))
    parser.add_argument("--store", type=Path, help="keeps the spaces, and uses those that it has")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        store = args.store or Path(scratch)
        print_scores(
            {
                collection.name: score_collection(args.firth, store, collection, args.models)
                for collection in map(Collection, args.collections)
            }
        )
    print("Targets: search 53 on average, and the search model's expansion 3 above Tantivy alone.")
    print("Neither may be below Tantivy alone on any collection.")


if __name__ == "__main__":
    main()
