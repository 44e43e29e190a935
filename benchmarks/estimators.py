"""An estimator written in Python, whose fits hold the GIL."""

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin


class Perceptron(ClassifierMixin, BaseEstimator):
    """The averaged perceptron for two classes, updated one row at a time."""

    def __init__(self, epochs: int = 10) -> None:
        self.epochs = epochs

    def fit(self, cells: np.ndarray, classes: np.ndarray) -> "Perceptron":
        self.classes_, codes = np.unique(classes, return_inverse=True)
        weights, self.coef_ = np.zeros((2, cells.shape[1]))
        for _ in range(self.epochs):
            for row, sign in zip(cells, codes * 2 - 1, strict=True):
                if sign * (row @ weights) <= 0:
                    weights += sign * row
                self.coef_ += weights
        return self

    def decision_function(self, cells: np.ndarray) -> np.ndarray:
        return cells @ self.coef_

    def predict(self, cells: np.ndarray) -> np.ndarray:
        return self.classes_[(self.decision_function(cells) > 0).astype(int)]
