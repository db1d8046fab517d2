"""`python -m hyperlit` is the command line."""

from hyperlit.app.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
