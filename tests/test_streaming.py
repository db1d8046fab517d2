"""Streamed and Dask runs against the call in memory, and runs that are disturbed."""

import os
import signal
import subprocess
import sys
from functools import partial

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster

from hyperlit.app import label as label_command
from hyperlit.app.cli import main
from hyperlit.core.errors import InputError
from hyperlit.io.read import TableFile
from hyperlit.learning import sampling, streaming
from hyperlit.learning.classify import classify
from hyperlit.learning.streaming import Chunks, fit_chunks, label_chunk, workers
from hyperlit.tables.cells import TableOptions

assert_same = partial(pd.testing.assert_frame_equal, rtol=0, atol=2e-6)


def limit(monkeypatch, **limits):
    """Make a short table count as a long one."""
    for module in sampling, streaming:
        for name, value in limits.items():
            monkeypatch.setattr(module, name, value)


def random_table(rng, rows, labels, classes=2):
    """Rows along a line, so that intervals differ, and a few that no label reaches."""
    place = rng.random(rows)
    table = pd.DataFrame(
        {
            "row": np.arange(rows),
            "size": place + rng.normal(0, 0.02, rows),
            "zone": [f"z{zone:.0f}" for zone in 12 * place + rng.random(rows)],
            "day": pd.Timestamp("2020-01-01") + pd.to_timedelta((30 * place).round(), "D"),
            "tags": [f"t{at * 20:.0f};t{at * 20 + rng.random():.0f}" for at in place],
        }
    )
    table = table.mask(rng.random(table.shape) < [0, 0.1, 0.1, 0.1, 0.1])
    table.loc[rows - 3 :, ["size", "zone", "day", "tags"]] = [np.nan, "island", pd.NaT, None]
    names = pd.Series([f"c{int(at * classes)}" for at in place])
    given = np.append(rng.choice(rows - 3, labels), [place[:-3].argmin(), place[:-3].argmax()])
    return table.assign(kind=names.where(table.index.isin(given)))


def random_pieces(rng, table):
    cuts = np.sort(rng.integers(0, len(table) + 1, rng.integers(1, 6)))
    return [table.iloc[rows] for rows in np.split(rng.permutation(len(table)), cuts)]


def streamed(pieces, method="interval", **options):
    with workers() as pool:
        source = Chunks(lambda: pieces, pd.DataFrame, sum(map(len, pieces)), *pool)
        fitted = fit_chunks(source, "kind", TableOptions(**options), method)
        tables = [table for _, table in source.map(partial(label_chunk, fitted, "kind"))]
    return pd.concat(tables).sort_index()


@pytest.mark.parametrize("seed", range(8))
def test_every_split_and_scheduler_gives_the_result_in_memory(seed, monkeypatch):
    if seed % 2:  # as for a table longer than its sample
        limit(monkeypatch, MAX_UNLABELLED=60)
    if seed % 4 == 3:  # and one with more labels than are kept
        limit(monkeypatch, MAX_LABELS=5)
    if seed % 3 == 2:  # and one with too many edges for the table of bits
        monkeypatch.setattr(sampling, "MAX_PATTERN", 4)
        monkeypatch.setattr(sampling, "MAX_PINS", 1500)
    rng, options = np.random.default_rng(seed), {"lists": {"tags": ";"}}
    table = random_table(rng, rng.integers(400, 900), rng.integers(8, 20), rng.integers(2, 5))
    expected = classify(table, "kind", method="interval", **options).table
    assert expected["score_lower"].nunique() > 3 and expected["status"].nunique() == 3
    assert_same(streamed(random_pieces(rng, table), **options), expected)

    frame = dd.from_map(pd.DataFrame, random_pieces(rng, table), meta=table[:0])
    with dask.config.set(scheduler="threads" if seed % 2 else "synchronous"):
        result = classify(frame, "kind", method="interval", **options)
        assert_same(result.table.compute().sort_index(), expected)


def test_sampling_rows_and_labels_keeps_the_limits_of_every_edge(monkeypatch):
    table = random_table(np.random.default_rng(0), 800, 40).drop(columns="tags")
    exact = classify(table, "kind", method="interval").model
    limit(monkeypatch, MAX_UNLABELLED=5)
    limit(monkeypatch, MAX_LABELS=5)
    with workers() as pool:
        source = Chunks(lambda: [table[:300], table[300:]], pd.DataFrame, 800, *pool)
        model = fit_chunks(source, "kind", TableOptions(), "interval")
    order = model.classes.get_indexer(exact.classes)
    assert len(model.held_out) < 40
    assert np.allclose(
        model.intervals.limits.floors[order], exact.intervals.limits.floors, atol=1e-6
    )
    assert np.allclose(
        model.intervals.limits.ceilings[order], exact.intervals.limits.ceilings, atol=1e-6
    )


@pytest.mark.parametrize("method", ["auto", "hein", "spreading"])
@pytest.mark.parametrize("most_labels", [12, 1000])
def test_the_other_methods_give_the_result_in_memory(method, most_labels, monkeypatch):
    limit(monkeypatch, MAX_UNLABELLED=60)
    limit(monkeypatch, MAX_LABELS=most_labels)
    rng = np.random.default_rng(0)
    table = random_table(rng, 300, 20).drop(columns="tags")
    expected = classify(table, "kind", method=method).table
    assert_same(streamed(random_pieces(rng, table), method), expected)


def coauthored(rng, rows=4000):
    """Papers with three authors from their own field, and forty columns that say nothing."""
    field = rng.integers(2, size=rows)
    authors = 2 * rng.integers(rows // 4, size=(rows, 3)) + field[:, None]
    table = pd.DataFrame(rng.choice(list("abc"), (rows, 40))).add_prefix("noise")
    table["authors"] = [";".join(map(str, row)) for row in authors]
    return table.assign(kind=pd.Series(field, dtype="category")[:40]), field


def test_chains_through_a_linked_table_survive_streaming(monkeypatch):
    limit(monkeypatch, MAX_UNLABELLED=200)
    rng, options = np.random.default_rng(0), {"lists": {"authors": ";"}}
    table, field = coauthored(rng)
    expected = classify(table, "kind", **options).table
    assert (expected["predicted"] == field).mean() > 0.95
    assert_same(streamed(random_pieces(rng, table), "auto", **options), expected)
    lazy = classify(dd.from_pandas(table, 3), "kind", **options)
    assert_same(lazy.table.compute(), expected)


def test_a_linked_table_too_large_to_hold_keeps_its_intervals(monkeypatch):
    limit(monkeypatch, MAX_UNLABELLED=200)
    monkeypatch.setattr(streaming, "MAX_HELD", 1000)
    rng, options = np.random.default_rng(0), {"lists": {"authors": ";"}}
    table = coauthored(rng)[0][["authors", "kind"]]
    expected = classify(table, "kind", method="interval", **options).table
    assert_same(streamed(random_pieces(rng, table), **options), expected)


def test_too_many_pairs_are_refused_by_the_name_of_the_column(monkeypatch):
    monkeypatch.setattr(sampling, "MAX_PINS", 1000)
    rng = np.random.default_rng(0)
    table = random_table(rng, 2000, 10).assign(user=[f"u{n}" for n in rng.integers(500, size=2000)])
    with pytest.raises(
        InputError, match=r"column 'user' has 4\d\d different values.* limit of 500"
    ):
        streamed(random_pieces(rng, table))


def label(source, out, *options):
    assert main(["label", str(source), "--target", "kind", "-o", str(out), *options]) == 0
    return pd.read_parquet(out) if out.suffix == ".parquet" else pd.read_csv(out)


@pytest.mark.parametrize("suffix", [".csv", ".parquet"])
def test_the_command_streams_a_large_file_by_itself(suffix, tmp_path, monkeypatch, capsys):
    table, source = random_table(np.random.default_rng(0), 3000, 20), tmp_path / f"in{suffix}"
    (table.to_csv if suffix == ".csv" else table.to_parquet)(source, index=False)
    options = ["--method", "interval", "--lists", "tags"]
    expected, summary = label(source, tmp_path / f"whole{suffix}", *options), capsys.readouterr()
    monkeypatch.setattr(label_command, "MAX_CELLS", 1000)
    monkeypatch.delattr(TableFile, "whole")
    assert_same(label(source, tmp_path / f"out{suffix}", *options), expected)
    assert capsys.readouterr().err.splitlines()[-4:] == summary.err.splitlines()[-4:]


def test_losing_one_of_two_workers_changes_nothing(tmp_path, monkeypatch):
    table = random_table(np.random.default_rng(0), 2000, 20)
    table.to_csv(source := tmp_path / "in.csv", index=False)
    expected = label(source, tmp_path / "whole.csv", "--method", "interval")
    loopback = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **loopback) as cluster, Client(cluster) as client:
        assert_same(
            classify(dd.from_pandas(table, 4), "kind", method="interval").table.compute(),
            classify(table, "kind", method="interval").table,
        )
        victim, chunks, reads = cluster.workers[0].pid, TableFile.chunks, []

        def kill_in_the_second_pass(*args, **kwargs):
            for chunk in chunks(*args, **kwargs):
                reads.append(len(chunk))
                if reads.count(200) == 16:
                    os.kill(victim, signal.SIGKILL)
                yield chunk

        monkeypatch.setattr(TableFile, "chunks", kill_in_the_second_pass)
        options = ["--scheduler", cluster.scheduler_address, "--chunk-rows", "200"]
        assert_same(label(source, tmp_path / "out.csv", "--method", "interval", *options), expected)
        assert reads.count(200) >= 30 and victim not in client.run(os.getpid).values()


def halves(tmp_path, name, table, cut):
    """`table` read by Dask from two files, so that its index starts again in the second."""
    for number, part in enumerate([table[:cut], table[cut:]]):
        part.to_csv(tmp_path / f"{name}{number}.csv", index=False)
    return dd.read_csv(str(tmp_path / f"{name}*.csv"), skip_blank_lines=False)


def test_dask_labels_stay_on_their_own_rows_or_are_refused(tmp_path):
    table = random_table(np.random.default_rng(0), 200, 40)[["size", "zone", "kind"]].round(4)
    rows = halves(tmp_path, "rows", table.drop(columns="kind"), 100)
    found = classify(rows, halves(tmp_path, "alike", table, 100)["kind"]).table.compute()
    assert_same(found.reset_index(drop=True), classify(table, "kind").table)
    with pytest.raises(InputError, match="partitioned differently"):
        classify(rows, halves(tmp_path, "unlike", table, 70)["kind"])


def test_dask_labels_with_a_sorted_index_are_aligned_by_it():
    table = random_table(np.random.default_rng(0), 200, 40)[["size", "zone", "kind"]].round(4)
    rows, labels = dd.from_pandas(table.drop(columns="kind"), 3), table["kind"].dropna()
    found = classify(rows, dd.from_pandas(labels, 2)).table.compute()
    assert_same(found, classify(table, "kind").table)


def test_dask_probabilities_of_whole_number_classes_can_be_written(tmp_path):
    table = pd.DataFrame({"size": np.linspace(0, 1, 100)})
    table["kind"] = pd.Series({0: 3, 9: 3, 90: 7, 99: 7}, dtype="Int64")
    classify(dd.from_pandas(table, 2), "kind").probabilities.to_parquet(tmp_path / "out")
    assert pd.read_parquet(tmp_path / "out").loc[95].idxmax() == "7"


@pytest.mark.parametrize("lacking", ["scheduler", "worker"])
def test_a_dask_process_without_hyperlit_is_named(lacking, monkeypatch):
    table = random_table(np.random.default_rng(0), 100, 10)
    loopback = {"host": "127.0.0.1", "dashboard_address": None, "protocol": "tcp"}
    with (
        LocalCluster(n_workers=1, processes=False, **loopback) as cluster,
        Client(cluster) as client,
    ):
        versions = client.get_versions(packages=["hyperlit"])
        own = (
            versions["scheduler"] if lacking == "scheduler" else [*versions["workers"].values()][0]
        )
        assert own["packages"]["hyperlit"]
        own["packages"]["hyperlit"] = None  # what Dask reports for a package that does not import
        monkeypatch.setattr(client, "get_versions", lambda packages: versions)
        with pytest.raises(InputError, match="has no hyperlit; install"):
            classify(dd.from_pandas(table, 2), "kind")


STALLED = """
import sys, time
from hyperlit.app import cli, label

answer, calls = label.answer_chunk, []

def stall_at_the_fifth_chunk(*args):
    calls.append(1)
    if len(calls) == 5:
        print("stalled", flush=True)
    time.sleep(0.3 * (len(calls) >= 5))
    return answer(*args)

label.answer_chunk = stall_at_the_fifth_chunk
sys.exit(cli.main(sys.argv[1:]))
"""


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGKILL])
def test_an_interrupted_run_leaves_no_partial_output(stop, tmp_path):
    random_table(np.random.default_rng(0), 4000, 20).to_csv(tmp_path / "in.csv", index=False)
    options = [
        "label",
        "in.csv",
        "--target",
        "kind",
        "--method",
        "interval",
        "--chunk-rows",
        "200",
        "-o",
        "out.csv",
    ]
    command = [sys.executable, "-c", STALLED, *options]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as run:
        assert run.stdout.readline() == "stalled\n"
        run.send_signal(stop)
    assert run.returncode != 0 and not (tmp_path / "out.csv").exists()
    assert stop == signal.SIGKILL or [path.name for path in tmp_path.iterdir()] == ["in.csv"]


def test_a_sample_whose_witnesses_restore_every_row_is_not_sampled_again(monkeypatch):
    for module in "sampling", "streaming":
        monkeypatch.setattr(f"hyperlit.learning.{module}.MAX_LABELS", 19)
    values, labels = [f"v{row // 2}" for row in range(20)], ["p", "q"] * 10
    table = pd.DataFrame({"value": values * 2, "label": labels + [None] * 20})
    result = classify(table, "label", method="interval")
    assert result.table["status"].tolist() == ["given"] * 20 + ["inferred"] * 20
