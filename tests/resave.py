"""Saves a clean CSV file again in each form that people's tools give it: resave.py FILE FOLDER."""

import gzip
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.io import savemat


def save_tables(table: pd.DataFrame, folder: Path) -> None:
    table.to_csv(folder / "excel-german.csv", sep=";", decimal=",", encoding="cp1252", lineterminator="\r\n", index=False)
    table.to_csv(folder / "excel-unicode.txt", sep="\t", encoding="utf-16", index=False)
    table.to_csv(folder / "with-index.csv", encoding="utf-8-sig")
    (folder / "packed.csv.gz").write_bytes(gzip.compress(table.to_csv(index=False).encode()))
    table.to_json(folder / "lines.jsonl", orient="records", lines=True, double_precision=15)
    table.to_parquet(folder / "snappy.parquet", index=False)
    table.to_parquet(folder / "zstd.parquet", compression="zstd", index=False)
    shouting = table.rename(columns=lambda name: f" {name.upper()} ")
    (folder / "titled.csv").write_text("Shoe study, second round\n\n" + shouting.to_csv(index=False) + "\n\n")
    with pd.ExcelWriter(folder / "workbook.xlsx") as workbook:
        pd.DataFrame({"About": ["See the next sheet."]}).to_excel(workbook, sheet_name="Notes", index=False)
        shouting.to_excel(workbook, sheet_name="Data", startrow=2, startcol=1, index=False)


def save_arrays(table: pd.DataFrame, folder: Path) -> None:
    names, numbers = table["image"].tolist(), table.drop(columns="image").to_numpy(float)
    (folder.parent / "names.txt").write_text("\n".join(names))
    np.save(folder / "rows.npy", np.ascontiguousarray(numbers))
    np.save(folder / "columns.npy", np.asfortranarray(numbers.astype(">f8")))
    variables = {"feat": numbers, "names": np.array(names, dtype=object)}
    savemat(folder / "plain.mat", variables)
    savemat(folder / "packed.mat", variables, do_compression=True)


def main() -> None:
    source, folder = Path(sys.argv[1]), Path(sys.argv[2])
    folder.mkdir(parents=True)
    table = pd.read_csv(source, float_precision="round_trip")
    save_tables(table, folder)
    if source.stem == "features":
        save_arrays(table, folder)


if __name__ == "__main__":
    main()
