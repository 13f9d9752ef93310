"""The price of breaking pairs. This is the only file that knows the form of the penalty P.

To try another penalty, write a class with the three methods of `Penalty` (its value and its two
derivatives) and set it as ``_penalty`` on a subclass of `SCAPC`.

Here ``U`` holds the memberships and ``D`` the squared distances of the linked rows only.
"""

import numpy as np

from mlssl_lib.clustering._links import Links


class Penalty:
    """AFCC's penalty: a broken pair costs the product of two memberships, u[i, k] u[j, l]."""

    def __init__(self, links: Links) -> None:
        self.links = links

    def value(self, U: np.ndarray, D: np.ndarray) -> float:
        """Return P, which is linear in each row and counts each pair from both of its ends."""
        return float(np.sum(U * self.slope(U, D, self.links.linked))) / 2

    def slope(self, U: np.ndarray, D: np.ndarray, rows: slice) -> np.ndarray:
        """Return dP/dU for some rows. It must not depend on the row's own memberships."""
        return self.links.cost(U, rows)

    def pull(self, U: np.ndarray, D: np.ndarray) -> np.ndarray:
        """Return dP/dD: how hard the pairs make each row pull on each centre."""
        return np.zeros_like(U)


class DistancePenalty(Penalty):
    """Our reconstruction of SCAPC's penalty: (u[i, k] d[i, k]) (u[j, l] d[j, l]).

    It has the units of the fit term, which is a sum of squares of u d.
    """

    def slope(self, U: np.ndarray, D: np.ndarray, rows: slice) -> np.ndarray:
        d = np.sqrt(D)
        return d[rows] * self.links.cost(U * d, rows)

    def pull(self, U: np.ndarray, D: np.ndarray) -> np.ndarray:
        return U * self.slope(U, D, self.links.linked) / (2 * D)
