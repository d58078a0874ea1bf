"""What the tests of the Python package and of the Lua module share."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("STEPLOG_BINARY_DIR", CHECKOUT / "build"))


class Shell:
    """Runs commands in an empty folder, with the build's command, package and modules at hand."""

    checkout = CHECKOUT
    build = BUILD

    def __init__(self, folder):
        self.folder = folder
        self.environment = {name: value for name, value in os.environ.items() if name != "DISPLAY"} | {
            "PATH": os.pathsep.join([str(BUILD / "bin"), os.path.dirname(sys.executable), os.environ["PATH"]]),
            "LUA_CPATH": f"{BUILD}/lua/5.1/?.so",
            "LUA_CPATH_5_4": f"{BUILD}/lua/5.4/?.so",
            "PYTHONPATH": os.pathsep.join([str(BUILD / "python"), str(CHECKOUT / "tests/python")]),
            "XDG_DATA_HOME": str(folder),
            "PYTHONDONTWRITEBYTECODE": "1",
        }

    def run(self, command):
        return subprocess.run(
            command, shell=True, cwd=self.folder, env=self.environment, capture_output=True, text=True, timeout=120
        )

    def must(self, command):
        done = self.run(command)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def result(self, arguments, verdict):
        """Runs the steplog command, and returns its first result."""
        done = self.run(f"steplog {arguments} --json")
        result = json.loads(done.stdout)["results"][0]
        assert result["verdict"] == verdict, done.stdout
        return result

    def inputs(self, log):
        return [
            row["input"]
            for row in map(json.loads, self.run(f"steplog dump --json {log}").stdout.splitlines())
            if "input" in row
        ]

    @staticmethod
    def line_of(file, comment):
        """Returns the number of the line that ends with this comment."""
        (number,) = [i + 1 for i, line in enumerate(Path(file).read_text().splitlines()) if line.endswith(comment)]
        return number

    def play(self, command, keys):
        """Records run.steplog in a real window. Each key is held until the log shows it, and Escape ends the game."""
        server = subprocess.Popen(
            [
                "Xvfb",
                "-displayfd",
                "1",
                "-screen",
                "0",
                "640x480x24",
                "-fbdir",
                self.folder,
                "-nolisten",
                "tcp",
                "-noreset",
            ],
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        self.environment["DISPLAY"] = f":{int(server.stdout.readline())}"
        recording = self.environment | {"STEPLOG_RECORD": "run.steplog"}
        game = subprocess.Popen(f"exec {command}", shell=True, cwd=self.folder, env=recording)
        try:
            self._wait_until(lambda: len(self.inputs("run.steplog")) > 2)
            self.must(f"xdotool windowfocus --sync $(xdotool search --sync --onlyvisible --pid {game.pid} | tail -1)")
            for key in keys:
                self.must(f"xdotool keydown {key}")
                pressed = f'"{key.lower()}": true'
                self._wait_until(lambda pressed=pressed: json.dumps(self.inputs("run.steplog")).count(pressed) > 10)
                self.must(f"xdotool keyup {key}")
            self._wait_until(lambda: len(self.inputs("run.steplog")) > 240)
            self.must("xdotool keydown Escape")
            assert game.wait(30) == 0
        finally:
            game.kill()
            server.terminate()
            server.communicate()
            del self.environment["DISPLAY"]

    @staticmethod
    def _wait_until(holds):
        deadline = time.monotonic() + 60
        while not holds():
            assert time.monotonic() < deadline
            time.sleep(0.05)


@pytest.fixture
def shell(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Shell(tmp_path)


def pytest_terminal_summary(terminalreporter, exitstatus):
    """CTest is told of a skipped test by a line in the output."""
    for report in terminalreporter.stats.get("skipped", []) if exitstatus == 0 else []:
        terminalreporter.write_line(f"SKIPPED TEST: {report.longrepr[2]}")
