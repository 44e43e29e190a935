"""Prints the metrics of a file's column of scores as JSON. Takes the file, and the library to use."""

import json
import sys

import numpy as np
import polars as pl


def with_evaldsl(actual: np.ndarray, scores: np.ndarray) -> dict[str, float]:
    import evaldsl

    (estimate,) = evaldsl.evaluate(actual, y_score=scores).to_dict()["results"]
    return {name: estimate[name] for name in estimate["bounds"]}


def with_scikit(actual: np.ndarray, scores: np.ndarray) -> dict[str, float]:
    """What follows from the confusion matrix in a line is not computed again from the rows."""
    from sklearn import metrics

    predicted = (scores >= 0.5).astype(actual.dtype)
    precision, recall, f1, sizes = metrics.precision_recall_fscore_support(actual, predicted)
    shares = sizes / sizes.sum()
    auc, brier = metrics.roc_auc_score(actual, scores), metrics.brier_score_loss(actual, scores)
    return {
        "accuracy": shares @ recall,
        "error": 1 - shares @ recall,
        "balanced_accuracy": recall.mean(),
        "precision": precision[1],
        "npv": precision[0],
        "recall": recall[1],
        "fnr": 1 - recall[1],
        "specificity": recall[0],
        "fpr": 1 - recall[0],
        "f1": f1[1],
        "macro_f1": f1.mean(),
        "f2": 5 * precision[1] * recall[1] / (4 * precision[1] + recall[1]),
        "lift": precision[1] / shares[1],
        "weighted_precision": shares @ precision,
        "weighted_recall": shares @ recall,
        "weighted_f1": shares @ f1,
        "kappa": metrics.cohen_kappa_score(actual, predicted),
        "mcc": metrics.matthews_corrcoef(actual, predicted),
        "auc": auc,
        "pooled_auc": auc,
        "average_precision": metrics.average_precision_score(actual, scores),
        "brier": brier,
        "rmse": brier**0.5,
        "mae": metrics.mean_absolute_error(actual, scores),
        "log_loss": metrics.log_loss(actual, scores),
        **calibration(actual, scores),
    }


def calibration(actual: np.ndarray, scores: np.ndarray) -> dict[str, float]:
    from scipy.optimize import newton
    from scipy.special import expit, logit
    from sklearn.linear_model import LogisticRegression

    logits = logit(scores.clip(1e-15, 1 - 1e-15))
    line = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-6).fit(logits[:, None], actual)
    return {
        "calibration_slope": line.coef_.item(),
        "calibration_intercept": newton(lambda shift: expit(logits + shift).mean() - actual.mean(), 0),
        "observed_expected": actual.sum() / scores.sum(),
    }


if __name__ == "__main__":
    frame = pl.read_csv(sys.argv[1], columns=["s1", "class"])
    compute = {"evaldsl": with_evaldsl, "scikit-learn": with_scikit}[sys.argv[2]]
    print(json.dumps(compute((frame["class"] == "c1").cast(int).to_numpy(), frame["s1"].to_numpy())))
