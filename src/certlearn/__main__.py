"""`python -m certlearn` is the `certlearn` command."""

from certlearn.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
