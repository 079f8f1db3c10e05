"""Finding items by their titles, in a catalogue made of Debian's package descriptions.

An item is a package: its one-line description is the title, and its name and section the text. It
counts as found if the top ten hold it, or else ten items with just the same title. The last column
asks for three or four of a title's words. It needs apt's package lists, and relevance.py's needs.
"""

import json
import random
import re
import string
import tempfile
from pathlib import Path

from measure import output_of, parser_for, print_table
from relevance import Collection, Engine


def packages() -> list[dict[str, str]]:
    found = {}
    for block in output_of("apt-cache", "dumpavail").split("\n\n"):
        fields = dict(re.findall(r"^(Package|Description|Section): (.*)$", block, re.MULTILINE))
        if len(fields) == 3:
            name = fields["Package"]
            text = f"{name} {fields['Section']}"
            found[name] = {"id": name, "title": fields["Description"], "text": text}
    return [found[name] for name in sorted(found)]


def with_typo(title: str, chooser: random.Random) -> str:
    """One letter missing, added, wrong, or swapped with the next character."""
    at = chooser.choice([i for i, character in enumerate(title) if character.isalpha()])
    letter = chooser.choice(string.ascii_lowercase.replace(title[at].lower(), ""))
    pair = title[at : at + 2]
    slip = chooser.choice([pair[1:], letter + pair, letter + pair[1:], pair[::-1]])
    return title[:at] + slip + title[at + 2 :]


def some_words(title: str, chooser: random.Random) -> str:
    words = title.split()
    kept = chooser.sample(range(len(words)), min(len(words), chooser.choice([3, 4])))
    return " ".join(words[i] for i in sorted(kept))


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--items", type=int, default=20_000)
    parser.add_argument("--queries", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=2)
    args = parser.parse_args()
    chooser = random.Random(args.seed)
    items = chooser.sample(packages(), args.items)
    titles = {item["id"]: item["title"].lower() for item in items}
    sought = items[: args.queries]
    queries = {
        "Its title": [item["title"] for item in sought],
        "With one typo": [with_typo(item["title"], chooser) for item in sought],
        "A few of its words": [some_words(item["title"], chooser) for item in sought],
    }

    def found(results: list[list[str]]) -> str:
        hits = sum(
            item["id"] in ids or [titles[i] for i in ids].count(titles[item["id"]]) == 10
            for item, ids in zip(sought, results, strict=True)
        )
        strictly = sum(item["id"] in ids for item, ids in zip(sought, results, strict=True))
        return f"{100 * hits / len(sought):.1f}% ({100 * strictly / len(sought):.1f}% itself)"

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "docs.jsonl").write_text("\n".join(map(json.dumps, items)))
        for unused in ("qrels.txt", "queries.tsv"):
            (folder / unused).touch()
        store = ("--store", folder / "store")
        model = ("--name", "shop", "--model", "search", "--text-field", "title,text")
        output_of(args.firth, "train", folder / "docs.jsonl", *model, *store)

        def search(texts: list[str]) -> list[list[str]]:
            (folder / "asked").write_text("\n".join(texts))
            out = output_of(
                args.firth, "search", "shop", "--file", folder / "asked", "--json", *store
            )
            return [[hit["id"] for hit in json.loads(r)["documents"]] for r in out.splitlines()]

        engine = Engine(Collection(folder))
        rows = [
            ["firth", *(found(search(texts)) for texts in queries.values())],
            [
                "Tantivy's stemmed BM25",
                *(found([list(engine.search(t)) for t in texts]) for texts in queries.values()),
            ],
        ]
    print_table(["In the top ten", *queries], rows)


if __name__ == "__main__":
    main()
