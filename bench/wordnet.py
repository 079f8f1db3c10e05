"""How two English words are related, by WordNet 3.0's own files (Debian's wordnet-base)."""

from collections import defaultdict
from enum import Enum
from pathlib import Path

PARTS = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}
# The regular endings that WordNet's morphy(7) detaches.
ENDINGS = {
    "n": "s: ses:s xes:x zes:z ches:ch shes:sh men:man ies:y",
    "v": "s: ies:y es:e es: ed:e ed: ing:e ing:",
    "a": "er: est: er:e est:e",
    "r": "",
}
# Similar to, broader, narrower, and derived: a related form, or an adjective's or adverb's base.
LINKS = {"&", "@", "~", "+", "\\"}

Synset = tuple[str, str]  # A part of speech and an offset.


class Relation(Enum):
    FORM = "Forms of one word"
    OPPOSITE = "Opposites"
    SYNSET = "Sharing a synset"
    LINK = "One link apart"
    OTHER = "Other"
    UNKNOWN = "Not judged"


class WordNet:
    def __init__(self, folder: Path) -> None:
        self.synsets: dict[tuple[str, str], set[Synset]] = defaultdict(set)
        self.links: dict[Synset, set[Synset]] = defaultdict(set)
        self.opposites: dict[Synset, set[Synset]] = defaultdict(set)
        self.irregular: dict[tuple[str, str], list[str]] = {}
        for part, name in PARTS.items():
            for form, *bases in map(str.split, (folder / f"{name}.exc").read_text().splitlines()):
                self.irregular[part, form] = bases
            for line in (folder / f"data.{name}").read_text().splitlines():
                if not line.startswith(" "):
                    self.add_synset(part, line.split())

    def add_synset(self, part: str, cells: list[str]) -> None:
        synset = (part, cells[0])
        end = 4 + 2 * int(cells[3], 16)
        for lemma in cells[4:end:2]:
            self.synsets[part, lemma.lower().split("(")[0]].add(synset)
        for at in range(end + 1, end + 1 + 4 * int(cells[end]), 4):
            symbol, offset, its_part = cells[at : at + 3]
            target = (its_part.replace("s", "a"), offset)
            if symbol in LINKS:
                self.links[synset].add(target)
            elif symbol == "!":
                self.opposites[synset].add(target)

    def lemmas(self, word: str) -> set[tuple[str, str]]:
        found = set()
        for part, rules in ENDINGS.items():
            bases = [word, *self.irregular.get((part, word), [])]
            for old, new in (rule.split(":") for rule in rules.split()):
                if word.endswith(old):
                    bases.append(word.removesuffix(old) + new)
            found |= {(part, base) for base in bases if (part, base) in self.synsets}
        return found

    def as_written(self, word: str) -> set[Synset]:
        """The synsets that list this very form."""
        return {synset for part in PARTS for synset in self.synsets.get((part, word), ())}

    def relation(self, a: str, b: str) -> Relation:
        """The first that holds of any of their senses, in the order of Relation."""
        lemmas = self.lemmas(a), self.lemmas(b)
        if not all(lemmas):
            return Relation.UNKNOWN
        if {base for _, base in lemmas[0]} & {base for _, base in lemmas[1]}:
            return Relation.FORM
        mine, theirs = ({s for lemma in side for s in self.synsets[lemma]} for side in lemmas)
        if any(self.opposites[synset] & theirs for synset in mine):
            return Relation.OPPOSITE
        if mine & theirs:
            return Relation.SYNSET
        if any(
            self.links[s] & other for one, other in [(mine, theirs), (theirs, mine)] for s in one
        ):
            return Relation.LINK
        return Relation.OTHER
