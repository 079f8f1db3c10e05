"""Judges an English file of synonym rules by WordNet.

    firth synonyms wiki --rules 10000 > rules.txt
    firth words wiki -k 10000 > words.txt
    python3 bench/synonyms.py rules.txt words.txt

A pair is good if it is two forms of one word, shares a synset, or is one link apart. A pair with a
number is bad, and one with a word that WordNet lacks is not judged. The filter was tuned on the
words in odd lines of the list, so the even lines are reported apart.
"""

import argparse
from collections import Counter
from pathlib import Path

from measure import print_table
from wordnet import Relation, WordNet

Pair = tuple[str, str]
GOOD = (Relation.FORM, Relation.SYNSET, Relation.LINK)


def read_pairs(rules: Path) -> list[Pair]:
    sides = (line.split(" => ") for line in rules.read_text().splitlines())
    return [(word, other) for word, others in sides for other in others.split(", ")[1:]]


def has_number(pair: Pair) -> bool:
    return any(character.isnumeric() for character in "".join(pair))


def judge(wordnet: WordNet, pairs: list[Pair]) -> list[object]:
    relations = {p: Relation.OTHER if has_number(p) else wordnet.relation(*p) for p in pairs}
    counts = Counter(relations.values())
    judged = len(pairs) - counts[Relation.UNKNOWN]
    good = sum(counts[relation] for relation in GOOD)
    forms = counts[Relation.FORM]
    as_written = sum(
        relation == Relation.SYNSET and bool(wordnet.as_written(a) & wordnet.as_written(b))
        for (a, b), relation in relations.items()
    )
    return [
        len(pairs),
        f"{good / max(1, judged):.1%}",
        f"{(good - forms) / max(1, judged - forms):.1%} of {judged - forms}",
        sum(map(has_number, pairs)),
        f"{counts[Relation.OPPOSITE] / max(1, judged):.2%}",
        f"{counts[Relation.SYNSET]} ({as_written})",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rules", type=Path)
    parser.add_argument("words", type=Path, help="the words that were given rules, in order")
    parser.add_argument("--wordnet", type=Path, default=Path("/usr/share/wordnet"))
    args = parser.parse_args()
    wordnet = WordNet(args.wordnet)
    pairs = read_pairs(args.rules)
    tuned = {line.split("\t")[0] for line in args.words.read_text().splitlines()[::2]}
    parts = {
        "Odd lines": [pair for pair in pairs if pair[0] in tuned],
        "Even lines": [pair for pair in pairs if pair[0] not in tuned],
        "All": pairs,
    }
    print_table(
        [
            "Words",
            "Pairs",
            "Good, of those judged",
            "The same, without forms",
            "With a number",
            "Opposites",
            "Sharing a synset (as written)",
        ],
        [[name, *judge(wordnet, part)] for name, part in parts.items()],
    )
    print("Target: 95% good, 3,000 pairs, 250 sharing a synset, no numbers, opposites under 0.3%.")


if __name__ == "__main__":
    main()
