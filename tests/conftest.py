"""Fixtures shared by the tests."""

import os
import random
import signal

import pytest

os.environ["TQDM_DISABLE"] = "1"  # or a slow machine would draw bars into what the tests read

SHRAPNEL = [
    *(bytes([b]) for b in b"\0\xff\n\r\"',;\t -.%#09e[]{}:"),
    b"9" * 30,
    b"null",
    b"1e999",
    b"\\ud800",
    b"",
]


@pytest.fixture(autouse=True)
def foreground():
    """Ctrl-C raises KeyboardInterrupt, though a shell starts background jobs with it ignored."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.fixture
def damage():
    """Seeded copies of some bytes, each cut short or with a few pieces replaced."""

    def copies(content):
        rng = random.Random(0)
        for _ in range(int(os.environ.get("HYPERLIT_DAMAGE", 40))):
            broken = bytearray(content)
            for _ in range(rng.randint(1, 3)):
                at = rng.randrange(len(broken) + 1)
                broken[at : at + rng.choice([0, 1, 1, 1, 4])] = rng.choice(SHRAPNEL)
            yield bytes(broken[: rng.randrange(len(broken))] if rng.random() < 0.1 else broken)

    return copies
