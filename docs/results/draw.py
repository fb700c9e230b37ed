"""Redraws the manual's pictures from the tables beside this file, with the code that `sweep` uses."""

import csv
import json
from pathlib import Path

from contextuality.report.figures import save_figure
from contextuality.report.sweeps import sweep_figure


def value(cell):
    try:
        return json.loads(cell.lower() or "null")
    except ValueError:
        return cell


if __name__ == "__main__":
    for table in Path(__file__).parent.glob("*.csv"):
        with table.open(encoding="utf-8") as file:
            rows = [{"error": None} | {name: value(cell) for name, cell in row.items()} for row in csv.DictReader(file)]
        save_figure(sweep_figure(rows), table.with_suffix(".png"))
