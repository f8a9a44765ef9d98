"""Loads a release as its users will, offline, and prints what it found: check_release.py FOLDER."""

import json
import subprocess
import sys
from pathlib import Path

import datasets
import mlcroissant
import pandas as pd
from crowdkit.aggregation import DawidSkene, MajorityVote


def main() -> None:
    folder = Path(sys.argv[1])
    votes = pd.read_csv(folder / "votes.csv")
    columns = ["left", "right", "worker", "attribute", "task"]
    assert votes[columns].equals(pd.read_parquet(folder / "votes.parquet")[columns])

    renamed = votes.rename(columns={"attribute": "label"})
    winners = pd.read_csv(folder / "soft_labels.csv").dropna(subset="label").set_index("task")["label"]
    assert MajorityVote().fit_predict(renamed)[winners.index].tolist() == winners.tolist()
    assert len(DawidSkene(n_iter=3).fit_predict(renamed)) == votes["task"].nunique()

    splits = datasets.load_dataset(str(folder))
    images = [set(split["left"]) | set(split["right"]) for split in splits.values()]
    assert sum(map(len, images)) == len(set().union(*images)), "two splits share an image"

    croissant = folder / "croissant.json"
    subprocess.run(["mlcroissant", "validate", "--jsonld", str(croissant)], check=True, stdout=sys.stderr)
    found = {
        "votes": len(votes),
        "pairs": {name: len(split) for name, split in splits.items()},
        "image_size": splits["train"][0]["left_image"].size,
        "votes_by_datasets": len(datasets.load_dataset(str(folder), "votes")["full"]),
        "votes_by_croissant": sum(1 for _ in mlcroissant.Dataset(croissant).records("votes")),
    }
    print(json.dumps(found))


if __name__ == "__main__":
    main()
