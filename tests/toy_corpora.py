"""Small corpora from templates. Run as a script, this writes the two in examples/."""

import csv
import itertools
import random
from pathlib import Path

NOUNS = {"gato": "cat", "perro": "dog", "libro": "book", "coche": "car", "barco": "boat", "pájaro": "bird"}
ADJECTIVES = {"rojo": "red", "negro": "black", "viejo": "old", "nuevo": "new", "pequeño": "small"}
FRAMES = {
    "Veo un {} {}.": "I see one {} {}.",
    "¿Dónde está el {} {}?": "Where is the {} {}?",
    "Todavía tenemos el {} {}.": "We still have the {} {}.",
    "Mi {} {} está aquí.": "My {} {} is here.",
}
OPINIONS = {
    "positive": ["warm", "funny", "moving", "clever", "gripping"],
    "negative": ["dull", "flat", "tedious", "clumsy", "lifeless"],
}


def phrases():
    choices = itertools.product(FRAMES.items(), NOUNS.items(), ADJECTIVES.items())
    return [(f[0].format(noun[0], word[0]), f[1].format(word[1], noun[1])) for f, noun, word in choices]


def reviews():
    rows = [
        (frame.format(first, second), label)
        for label, words in OPINIONS.items()
        for first, second in itertools.permutations(words, 2)
        for frame in ("A {} and {} film.", "The story is {}, even {}.", "Both {} and {}!")
    ]
    random.Random(0).shuffle(rows)
    return rows


def write_table(path, header, rows):
    with Path(path).open("w", newline="", encoding="utf-8") as file:
        separator = "," if Path(path).suffix == ".csv" else "\t"
        csv.writer(file, delimiter=separator, lineterminator="\n").writerows([header, *rows] if header else rows)
    return path


def write_originals(folder):
    """The toy corpora under the names, and in the layouts, of the papers' files."""
    write_table(folder / "spa.txt", None, [(english, spanish) for spanish, english in phrases()])
    for label in OPINIONS:
        lines = "".join(f"{text}\n" for text, given in reviews() if given == label)
        (folder / f"rt-polarity.{label[:3]}").write_text(lines, encoding="latin-1")
    return folder


if __name__ == "__main__":
    examples = Path(__file__).parents[1] / "examples"
    write_table(examples / "phrases.tsv", ("source", "target"), phrases())
    write_table(examples / "reviews.csv", ("text", "label"), reviews())
