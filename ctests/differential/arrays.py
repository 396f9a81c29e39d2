"""Prints digests of what Python, NumPy and its BLAS compute. With `blas`, only of the last."""
import hashlib
import math
import sys

import numpy as np


def show(name: str, *results: object) -> None:
    print(name, hashlib.md5(b"".join(np.asarray(result).tobytes() for result in results)).hexdigest())


def linear_algebra(random: np.random.Generator) -> None:
    for kind in np.float32, np.float64, np.complex64, np.complex128:
        for order in 5, 67:
            a, b = (random.standard_normal((order, order)).astype(kind) for _ in range(2))
            if np.iscomplexobj(a):
                a += 1j * b.T
            name = f"{kind.__name__}/{order}"
            show(f"products/{name}", a @ b, a.T @ a, a @ b[0], a[0] @ b[1])
            show(f"solve/{name}", np.linalg.solve(a, b), np.linalg.det(a / 4))
        corner = a[:19, :19]
        show(f"qr/{kind.__name__}", *np.linalg.qr(corner))
        show(f"svd/{kind.__name__}", *np.linalg.svd(corner))
        show(f"eigvals/{kind.__name__}", np.linalg.eigvals(corner))


def elementwise(random: np.random.Generator) -> None:
    for kind in np.float32, np.float64, np.int8, np.int32, np.uint64:
        operands = random.integers(1, 100, (2, 203)).astype(kind)
        if np.issubdtype(kind, np.floating):
            operands = (operands - 30) / kind(37)
        for name, function in sorted(vars(np).items()):
            if isinstance(function, np.ufunc):
                inputs = np.dtype(kind).char * function.nin
                if any(types.startswith(inputs) for types in function.types):
                    show(f"{name}/{kind.__name__}", function(*operands[: function.nin]))
        show(f"whole/{kind.__name__}", np.sort(operands), operands.std(), np.fft.fft(operands))


def main() -> None:
    random = np.random.default_rng(1)
    np.seterr(all="ignore")
    linear_algebra(random)
    if sys.argv[1:] == ["blas"]:
        return
    elementwise(random)
    for function in math.tan, math.sin, math.exp, math.log, math.erf, math.lgamma, math.sqrt, math.cbrt:
        print(function.__name__, math.fsum(function(i / 7) for i in range(1, 500)))


main()
