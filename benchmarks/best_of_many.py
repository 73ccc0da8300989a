"""How often the ceiling of the best of 40 equal models is below the truth, by `--tried`."""

from collections import Counter

import numpy as np

from certlearn import certify

MODELS, ROWS, ERROR, TRIALS = 40, 500, 0.2, 20_000


def main() -> None:
    errors = np.random.default_rng(1).binomial(ROWS, ERROR, (TRIALS, MODELS))
    winners = Counter(errors.min(axis=1).tolist())
    print("| `--tried` | ceiling below the true error | mean ceiling |\n|---|---|---|")
    for tried in (1, MODELS // 2, MODELS):
        uppers = [
            certify(errors=k, rows=ROWS, tried=tried).certificate.error_upper for k in winners
        ]
        each = np.repeat(uppers, list(winners.values()))
        print(f"| {tried} | {np.mean(each < ERROR):.1%} | {each.mean():.1%} |")


if __name__ == "__main__":
    main()
