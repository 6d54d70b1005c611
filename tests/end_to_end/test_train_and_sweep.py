"""`train` and `sweep` as a user runs them."""

import json
import os
import pty
import shlex
import signal
import subprocess
import sys

import pytest

from backprop_engine.sources import Source
from backprop_engine.storage.loading import load_run
from backprop_tui.commands import dispatch


@pytest.fixture
def cli(capfd, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(line, status=0):
        assert dispatch.run(shlex.split(line)) == status
        return capfd.readouterr()

    return run


def interrupted(line, once_shown):
    """Presses Ctrl+C once the progress on a terminal shows that text."""
    screen, terminal = pty.openpty()
    command = [sys.executable, "-m", "backprop_tui", *shlex.split(line)]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=terminal, start_new_session=True
    ) as process:
        shown = b""
        while once_shown not in shown:
            shown += os.read(screen, 4096)
        os.killpg(process.pid, signal.SIGINT)
        printed = process.stdout.read()
    while b"Stopped by" not in shown:
        shown += os.read(screen, 4096)
    os.close(screen), os.close(terminal)
    assert process.returncode == 130 and b"Traceback" not in shown
    return json.loads(printed)


def test_train_gives_mazurs_published_numbers(cli):
    result = json.loads(cli("train mazur --json").out)
    assert result["steps"] == 1
    assert result["layers"][1]["weights"][0][0] == pytest.approx(0.35891648)
    assert [each["loss"] for each in result["history"]] == pytest.approx(
        [0.298371109, 0.291027924], abs=1e-6
    )
    assert json.loads(cli("train handout --json").out)["layers"][0]["biases"] is None


def test_training_in_two_parts_is_training_in_one(cli):
    options = "iris --optimizer adam"
    cli(f"train {options} --epochs 3 --save a.run")
    assert cli("train a.run --epochs 7 --json").out == cli(f"train {options} --epochs 7 --json").out
    assert "goes back" in cli("train a.run --epochs 2").err
    assert "--force" in cli("train a.run --save a.run", status=2).err
    cli("train a.run --epochs 60 --save a.run --force")
    assert json.loads(cli("train a.run --json").out)["steps"] == 60 * 12


@pytest.mark.parametrize("place", ["a.txt", "missing/a.run"])
def test_a_place_that_cannot_hold_the_run_is_refused_before_training(cli, place):
    assert place in cli(f"train xor --epochs 99999999 --save {place}", status=2).err


def test_the_table_stays_short_and_findings_follow(cli):
    lines = cli("train zeros --epochs 37").out.splitlines()
    assert [int(line.split()[0]) for line in lines[4:14]] == [0, 1, *range(5, 36, 5), 37]
    assert lines[15] == "Units that stay identical"
    assert "wrongly on purpose" in cli("train handout --set training.mistakes=updated-weights").err


def test_divergence_is_named_and_exits_with_1(cli):
    out, err = cli("train high-rate --lr 1e100 --json --save a.run", status=1)
    assert "step 3: loss is not a finite number" in err
    assert json.loads(out)["diverged"] == {"step": 3, "quantity": "loss"}
    assert json.loads(out)["history"][-1]["loss"] is None


def test_ctrl_c_keeps_and_saves_the_training_so_far(tmp_path):
    path = tmp_path / "a.run"
    result = interrupted(f"train iris --epochs 99999999 --json --save {path}", b"epochs")
    fresh = Source("iris").open()
    fresh.seek(result["steps"] + 1)
    assert result["steps"] and (load_run(path).parameters == fresh.parameters).all()


@pytest.mark.parametrize(
    "options",
    [
        "--vary optimizer=sgd,adam --lr 0.01",
        "--vary optimizer=sgd,adam --vary data.scale=none,standard",
        "--vary hidden=0,3x2 --set layers.1.activation=relu --vary training.loss=mse,mae",
    ],
)
def test_each_rows_command_opens_the_run_that_was_ranked(cli, tmp_path, options):
    (tmp_path / "my t.csv").write_text("a,y\n" + "".join(f"{n % 5},{n / 7}\n" for n in range(12)))
    result = json.loads(
        cli(f"sweep 'my t.csv' --target y --epochs 4 --jobs 1 --json {options}").out
    )
    assert len(result["rows"]) == result["total"] > 1
    for row in result["rows"]:
        trained = cli(row["command"].replace("backprop-tui", "train --json", 1))
        assert json.loads(trained.out)["history"][-1]["loss"] == row["runs"][0]["loss"]


def test_the_rows_of_a_saved_runs_sweep_open_from_files(cli):
    cli("train xor --epochs 3 --save a.run")
    line = "sweep a.run --vary hidden=2,3 --epochs 5 --jobs 1"
    assert "add --runs" in cli(line).out
    for row in json.loads(cli(f"{line} --runs rows --json").out)["rows"]:
        trained = cli(row["command"].replace("backprop-tui", "train --json", 1))
        assert json.loads(trained.out)["history"][-1]["loss"] == row["score"]
    assert "--force" in cli(f"{line} --runs rows", status=2).err


def test_a_diverged_run_is_a_result_and_the_csv_is_not_replaced(cli, tmp_path):
    line = "sweep high-rate --vary lr=1e100,0.1 --jobs 1 --out s.csv"
    assert "Row 2 diverged: loss at step 3" in cli(line).out
    assert (tmp_path / "s.csv").read_text().splitlines()[2] == "2,1e100,0,,,loss at step 3"
    assert "--force" in cli(line, status=2).err


def test_ctrl_c_keeps_the_runs_that_have_finished():
    line = "sweep xor --vary training.epochs=2000,99999998,99999999 --jobs 2 --json"
    result = interrupted(line, b"1 of 3")
    assert [row["settings"] for row in result["rows"]] == [{"training.epochs": "2000"}]
