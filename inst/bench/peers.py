"""Times one Python peer. Prints its median seconds and, if it has one, a figure of quality."""

import os
import sys
import time
from collections.abc import Callable

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import squareform
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.metrics import euclidean_distances
from sklearn.preprocessing import StandardScaler


def pca(x: np.ndarray) -> float:
    PCA(copy=False).fit_transform(StandardScaler().fit_transform(x))
    return float("nan")


def hclust(x: np.ndarray, method: str) -> float:
    return float(linkage(x, method)[:, 2].sum())


def product_ward(x: np.ndarray) -> float:
    return float(linkage(squareform(euclidean_distances(x), checks=False), "ward")[:, 2].sum())


def kmeans(x: np.ndarray, k: str) -> float:
    return float(KMeans(int(k), n_init=1).fit(x).inertia_)


def faiss_kmeans(x: np.ndarray, k: str) -> float:
    """In single precision, on every row, not its default sample, for its default 25 rounds."""
    # Its waiting threads would otherwise starve those of OpenBLAS.
    os.environ["OMP_WAIT_POLICY"] = "passive"
    import faiss

    rows = np.ascontiguousarray(x, dtype=np.float32)
    seed = int(np.random.default_rng().integers(1 << 30))
    model = faiss.Kmeans(x.shape[1], int(k), max_points_per_centroid=len(x), seed=seed)
    model.train(rows)
    return float(model.assign(rows)[0].sum(dtype=np.float64))


def lda(x: np.ndarray) -> float:
    """The last column holds the groups."""
    LinearDiscriminantAnalysis(solver="eigen").fit_transform(x[:, :-1], x[:, -1].astype(int))
    return float("nan")


def qda(x: np.ndarray) -> float:
    QuadraticDiscriminantAnalysis().fit(x[:, :-1], x[:, -1].astype(int))
    return float("nan")


def posteriors(x: np.ndarray) -> float:
    """The rule is of the first rows, which take under a hundredth of the time."""
    first = x[: len(x) // 100]
    rule = QuadraticDiscriminantAnalysis().fit(first[:, :-1], first[:, -1].astype(int))
    rule.predict_proba(x[:, :-1])
    return float("nan")


JOBS: dict[str, Callable[..., float]] = {
    job.__name__: job
    for job in (pca, hclust, product_ward, kmeans, faiss_kmeans, lda, qda, posteriors)
}


def medians(run: Callable[[], float]) -> tuple[float, float]:
    times: list[float] = []
    qualities: list[float] = []
    while sum(times) < 0.5 or (len(times) < 9 and sum(times) < 4):
        start = time.perf_counter()
        qualities.append(run())
        times.append(time.perf_counter() - start)
    return float(np.median(times)), float(np.median(qualities))


def main(job: str, file: str, rows: str, columns: str, *settings: str) -> None:
    by_column = np.fromfile(file).reshape((int(rows), int(columns)), order="F")
    # The peer gets whichever memory layout suits it better.
    layouts = (by_column, np.ascontiguousarray(by_column))
    layouts = layouts[1:] if job in ("hclust", "product_ward") else layouts
    print(*min(medians(lambda x=x: JOBS[job](x, *settings)) for x in layouts))


if __name__ == "__main__":
    main(*sys.argv[1:])
