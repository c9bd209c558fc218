"""An engine's accuracy, care and speed.

    python -m benchmarks.engine CORPORA [--engine NAME] [--device NAME] [--only accuracy|speed]

docs/measurements/engines.md gives the method. Measure speed only while nothing else runs.
"""

import argparse
from itertools import chain
from pathlib import Path

from benchmarks import engine_speed
from engine.evaluation.tables import markdown_table


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--engine", default="gru")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--only", choices=("accuracy", "speed"))
    options = parser.parse_args()
    # A timed process imports this module again, and must find torch not yet imported.
    from benchmarks import engine_accuracy

    parts = {"accuracy": engine_accuracy.rows, "speed": engine_speed.rows}
    chosen = [rows for name, rows in parts.items() if options.only in (None, name)]
    measured = chain.from_iterable(rows(options.corpora, options.engine, options.device) for rows in chosen)
    print(markdown_table([["Measure", "Result"], *measured]))


if __name__ == "__main__":
    main()
