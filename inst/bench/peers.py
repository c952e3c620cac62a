"""Times one Python peer. Prints its median seconds and, if it has one, a figure of quality."""

import sys
import time
from collections.abc import Callable

import numpy as np
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler


def pca(x: np.ndarray) -> float:
    PCA(copy=False).fit_transform(StandardScaler().fit_transform(x))
    return float("nan")


JOBS: dict[str, Callable[..., float]] = {"pca": pca}


def median_seconds(run: Callable[[], float]) -> tuple[float, float]:
    times: list[float] = []
    while sum(times) < 0.5 or (len(times) < 9 and sum(times) < 4):
        start = time.perf_counter()
        quality = run()
        times.append(time.perf_counter() - start)
    return float(np.median(times)), quality


def main(job: str, file: str, rows: str, columns: str, *settings: str) -> None:
    by_column = np.fromfile(file).reshape((int(rows), int(columns)), order="F")
    # The peer gets whichever memory layout suits it better.
    layouts = (by_column, np.ascontiguousarray(by_column))
    print(*min(median_seconds(lambda x=x: JOBS[job](x, *settings)) for x in layouts))


if __name__ == "__main__":
    main(*sys.argv[1:])
