"""Builds for every platform, and proves that they agree. Arguments name platforms to build, and no more."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

from platforms import PLATFORMS, ROOT, WORK, Platform, build

BY_NAME = {platform.name: platform for platform in PLATFORMS}
HOST = PLATFORMS[0]
LOGS = WORK / "logs ф"


def steplog(platform: Platform, *arguments: str | Path, code: int = 0) -> str:
    """Runs the platform's own command line, or where it has none, the host's."""
    words = [*(platform if platform.has_cli else HOST).words("steplog"), *map(str, arguments)]
    done = subprocess.run(words, cwd=LOGS, capture_output=True, text=True, stdin=subprocess.DEVNULL, check=False)
    if done.returncode != code:
        raise SystemExit(f"{done.stdout}{done.stderr}\n{platform.name}: exit code {done.returncode}, not {code}: {words}")
    return done.stdout


def verify(platform: Platform, game: list[str], *arguments: str | Path, code: int = 0) -> list[dict[str, Any]]:
    command = platform.game(*game, for_own_cli=True)
    return list(json.loads(steplog(platform, "verify", "--json", "--game", command, *arguments, code=code))["results"])


def record(platform: Platform, game: list[str], output: str, *arguments: str, code: int = 0) -> None:
    steplog(platform, "record", "--game", platform.game(*game, for_own_cli=True), "-o", output, *arguments, code=code)


def expect(holds: bool, what: str, seen: object) -> None:
    if not holds:
        raise SystemExit(f"not so: {what}\n{seen}")
    print("ok:", what, flush=True)


def arena_agrees(platform: Platform) -> None:
    results = verify(platform, ["arena"], ROOT / "recordings/arena", "arena")
    hashes = sum(result["hashes_checked"] for result in results)
    expect(len(results) > len(PLATFORMS), f"{platform.name} matches the corpus and every platform's log, {hashes} hashes", results)
    bugged = verify(platform, ["arena", "--bug"], ROOT / "recordings/arena/random.steplog", code=1)[0]
    expect([field["path"] for field in bugged["fields"]] == ["enemies[].velocity.y"], f"{platform.name} names the planted bug's field", bugged)
    frames = steplog(platform, "frames", "--game", platform.game("arena", for_own_cli=True), ROOT / "recordings/frames/manifest.json", "start")
    expect("match" in frames, f"{platform.name} draws a golden frame to the pixel", frames)


def log_survives_death(platform: Platform) -> None:
    log = f"died-{platform.name}.steplog"
    record(platform, ["unportable", "dies"], log, "--steps", "600", code=1)
    info = json.loads(steplog(HOST, "info", "--json", log))
    again = verify(platform, ["unportable", "dies"], log, code=1)[0]
    holds = (info["steps"], info["unfinished_steps"], again["verdict"], again["step"]) == (500, 1, "crashed", 500)
    expect(holds, f"{platform.name} keeps every step, and the fatal input, of a game that dies", (info, again))


def width_is_named(writer: Platform, reader: Platform) -> None:
    log = f"width-{writer.name}.steplog"
    record(writer, ["unportable", "width"], log, "--steps", "20")
    fields = verify(reader, ["unportable", "width"], log, code=1)[0]["fields"]
    holds = [field["path"] for field in fields] == ["count"] and "its width differs" in fields[0]["summary"]
    expect(holds, f"{reader.name} names the field whose width differs in a log from {writer.name}", fields)


def cast_is_named() -> None:
    record(HOST, ["unportable", "cast"], "cast.steplog", "--steps", "20")
    result = verify(BY_NAME["aarch64"], ["unportable", "cast"], "cast.steplog", code=1)[0]
    differing = [difference["key"] for difference in result["builds"]["differences"]]
    holds = (result["step"], [field["path"] for field in result["fields"]]) == (12, ["cell"]) and "cpu" in differing
    expect(holds, "an out-of-range cast gives its field, and the CPU that differs", result)


def main() -> None:
    WORK.mkdir(exist_ok=True)
    os.environ |= {"WINEPREFIX": str(WORK / "wine"), "WINEDEBUG": "-all", "LC_ALL": "C.UTF-8"}
    for platform in [BY_NAME[name] for name in sys.argv[1:]] or PLATFORMS:
        print("building", platform.name, flush=True)
        build(platform)
    if sys.argv[1:]:
        return
    shutil.rmtree(LOGS, ignore_errors=True)
    (LOGS / "arena").mkdir(parents=True)
    for platform in PLATFORMS:
        record(platform, ["arena"], f"arena/{platform.name}.steplog", "--random", "--seed", "3", "--steps", "1500")
    compared = steplog(BY_NAME["windows"], "diff", *sorted((LOGS / "arena").iterdir()))
    expect(f"{len(PLATFORMS) - 1} match" in compared, "all platforms record the same inputs and hashes", compared)
    for platform in PLATFORMS:
        arena_agrees(platform)
        log_survives_death(platform)
    width_is_named(HOST, BY_NAME["i686"])
    width_is_named(BY_NAME["i686"], HOST)
    cast_is_named()


if __name__ == "__main__":
    main()
