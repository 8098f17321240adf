"""Embeds the texts of a CSV file, stores them, and answers questions in one job of embedding and search."""

import argparse
import csv
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from warpline import Client, Program

MODEL, CORPUS = "example-encoder", "example-texts"
TEXTS_A_CALL = 256


def read_column(path: Path, column: str) -> list[str]:
    with path.open(newline="", encoding="utf-8-sig") as file:
        rows = csv.DictReader(file, restval="")
        if column not in (rows.fieldnames or ()):
            raise SystemExit(f"{path} has no column {column}; its columns are {rows.fieldnames}")
        cells = [row[column] for row in rows]
    if not cells:
        raise SystemExit(f"{path} has no rows")
    return cells


def batches(texts: Sequence[str]) -> list[Sequence[str]]:
    return [texts[first : first + TEXTS_A_CALL] for first in range(0, len(texts), TEXTS_A_CALL)]


def index(wl: Client, encoder: Program, texts: Sequence[str]) -> None:
    """Stores an embedding for each text, in their order."""
    for number, batch in enumerate(batches(texts)):
        embeddings = encoder(text=batch)["embedding"]
        if number == 0:
            wl.put(CORPUS, embeddings)
        else:
            wl.tensor(CORPUS).append(embeddings)


def nearest(wl: Client, encoder: Program, questions: Sequence[str], k: int) -> tuple[NDArray[Any], NDArray[Any]]:
    """The cosines of each question's nearest texts, and their rows. The questions' embeddings stay on the device."""
    scores, rows = wl.run(*wl.lazy.search(encoder.lazy(text=questions)["embedding"], CORPUS, k))
    return scores, rows


def accuracy(
    wl: Client, encoder: Program, labels: Sequence[str], questions: Sequence[str], answers: Sequence[str]
) -> float:
    """The share of the questions whose nearest text has their label."""
    rows = np.concatenate([nearest(wl, encoder, batch, 1)[1][:, 0] for batch in batches(questions)])
    return float(np.mean(np.array(labels)[rows] == np.array(answers)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds onnx/model.onnx and tokenizer.json")
    parser.add_argument("texts", type=Path, help="a CSV file with a header")
    parser.add_argument("questions", nargs="*")
    parser.add_argument("--column", default="text", help="the one that holds the texts (%(default)s)")
    parser.add_argument("--test", type=Path, help="a CSV file of questions, on which to measure the accuracy")
    parser.add_argument("--label", default="category", help="the column of both files that --test compares")
    parser.add_argument("--url")
    options = parser.parse_intermixed_args()
    texts = read_column(options.texts, options.column)
    # Every file is read first, so that a wrong column is found before minutes of embedding.
    tested = [(options.texts, options.label), (options.test, options.column), (options.test, options.label)]
    test_columns = [read_column(path, column) for path, column in tested] if options.test else []
    wl = Client(options.url)

    encoder = wl.put_model(MODEL, options.folder / "onnx/model.onnx", options.folder / "tokenizer.json", truncate=True)
    index(wl, encoder, texts)
    if options.questions:
        found = nearest(wl, encoder, options.questions, min(3, len(texts)))
        for question, scores, rows in zip(options.questions, *found, strict=True):
            print(question)
            for score, row in zip(scores, rows, strict=True):
                print(f"  {score:.3f}  {texts[row]}")
    if options.test:
        print(f"accuracy: {accuracy(wl, encoder, *test_columns):.4f}")
    wl.tensor(CORPUS).delete()
    encoder.delete()


if __name__ == "__main__":
    main()
