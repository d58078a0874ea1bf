"""The platforms that tools/cross builds for, and how each is built and run."""

import os
import re
import shlex
import subprocess
from dataclasses import dataclass
from pathlib import Path
from platform import freedesktop_os_release

ROOT = Path(__file__).resolve().parents[2]
WORK = ROOT / "build-cross"
SOURCE_PACKAGES = ("libzstd", "zlib", "libpng1.6")


@dataclass(frozen=True)
class Platform:
    name: str
    compiler: str
    flags: str
    # For the C libraries; builds for this machine share one set.
    c_compiler: str = "gcc"
    runner: str = ""
    has_cli: bool = True

    @property
    def is_windows(self) -> bool:
        return self.runner == "wine"

    def program(self, name: str) -> str:
        return str(WORK / self.name / "bin" / (name + (".exe" if self.is_windows else "")))

    def words(self, name: str) -> list[str]:
        return [*self.runner.split(), self.program(name)]

    def game(self, name: str, *arguments: str, for_own_cli: bool = False) -> str:
        """As a --game. A Windows program starts another with no help."""
        return shlex.join([*([self.program(name)] if for_own_cli and self.is_windows else self.words(name)), *arguments])


PLATFORMS = [
    Platform("gcc-native", "g++", "-O2 -march=native"),
    Platform("gcc-O0", "g++", "-O0", has_cli=False),
    Platform("clang-native", "clang++", "-stdlib=libc++ -O2 -march=native", has_cli=False),
    Platform("clang-O0", "clang++", "-stdlib=libc++ -O0"),
    Platform("aarch64", "aarch64-linux-gnu-g++", "-O2 -Wno-psabi", "aarch64-linux-gnu-gcc", "qemu-aarch64"),
    Platform("i686", "i686-linux-gnu-g++", "-O2", "i686-linux-gnu-gcc", "qemu-i386"),
    Platform("windows", "x86_64-w64-mingw32-g++-posix", "-O2", "x86_64-w64-mingw32-gcc-posix", "wine"),
]


def quietly(*words: str | Path, cwd: Path = ROOT) -> None:
    done = subprocess.run(words, cwd=cwd, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)
    if done.returncode != 0:
        raise SystemExit(f"{done.stdout}\nfailed: {shlex.join(map(str, words))}")


def fetch_sources() -> Path:
    """Unpacks the distribution's sources of zstd, zlib and libpng, with apt's state in a folder of our own."""
    folder = WORK / "sources"
    if (folder / "done").exists():
        return folder
    for part in ("parts", "lists/partial"):
        (folder / part).mkdir(parents=True, exist_ok=True)
    for listing in [Path("/etc/apt/sources.list"), *Path("/etc/apt/sources.list.d").glob("*")]:
        if listing.exists():
            text = re.sub(r"^(Types:).*|^deb(?= )", lambda m: f"{m[1] or ''} deb-src".strip(), listing.read_text(), flags=re.M)
            (folder / "parts" / listing.name).write_text(text)
    settings = ["Dir::Etc::SourceList=/dev/null", f"Dir::Etc::SourceParts={folder}/parts", f"Dir::State::Lists={folder}/lists", f"Dir::Cache={folder}"]
    apt = ["apt-get", "-qq", *(f"-o{setting}" for setting in settings)]
    quietly(*apt, "update")
    # Only upstream's archive is used, which an update does not change, so the release's own will do.
    release = freedesktop_os_release()["VERSION_CODENAME"]
    quietly(*apt, "source", "--download-only", *(f"{name}/{release}" for name in SOURCE_PACKAGES), cwd=folder)
    for name in SOURCE_PACKAGES:
        (folder / name).mkdir(exist_ok=True)
        archive = next(path for path in folder.glob(f"{name}_*.orig.tar.*") if path.suffix != ".asc")
        quietly("tar", "-xf", archive, "--strip-components=1", "-C", folder / name)
    (folder / "done").touch()
    return folder


def gather_headers(sources: Path) -> Path:
    """A cross compiler must not see this machine's /usr/include, so it gets just these from there."""
    folder = WORK / "include"
    folder.mkdir(exist_ok=True)
    links = {name: Path("/usr/include") / name for name in ("cereal", "CLI", "nlohmann", "fmt", "xxhash.h")}
    links |= {name: sources / "libpng1.6" / name for name in ("png.h", "pngconf.h")}
    links |= {name: sources / "zlib" / name for name in ("zlib.h", "zconf.h")}
    links |= {"pnglibconf.h": sources / "libpng1.6/scripts/pnglibconf.h.prebuilt", "zstd.h": sources / "libzstd/lib/zstd.h"}
    for name, target in links.items():
        if not (folder / name).is_symlink():
            (folder / name).symlink_to(target)
    return folder


def build_libraries(c_compiler: str, sources: Path, headers: Path) -> Path:
    archive = WORK / c_compiler / "libdependencies.a"
    if archive.exists():
        return archive
    archive.parent.mkdir(exist_ok=True)
    files = [path for part in ("common", "compress", "decompress") for path in (sources / "libzstd/lib" / part).glob("*.c")]
    files += [path for path in (sources / "zlib").glob("*.c") if not path.name.startswith("gz")]
    files += [path for path in (sources / "libpng1.6").glob("png*.c") if path.name != "pngtest.c"]
    flags = ["-O0", "-DZSTD_DISABLE_ASM", "-DZSTD_NO_INLINE", "-DPNG_ARM_NEON_OPT=0", f"-I{headers}", f"-I{sources}/zlib"]
    quietly(c_compiler, "-c", *flags, *files, cwd=archive.parent)
    quietly(c_compiler.split("gcc")[0] + "ar", "rcs", archive, *archive.parent.glob("*.o"))
    return archive


def build(platform: Platform) -> None:
    sources = fetch_sources()
    headers = gather_headers(sources)
    settings = {
        "CMAKE_CXX_COMPILER": platform.compiler,
        "CMAKE_CXX_FLAGS": platform.flags,
        "CMAKE_PROJECT_INCLUDE": ROOT / "tests/cross/dependencies.cmake",
        "STEPLOG_CROSS_HEADERS": headers,
        "STEPLOG_CROSS_LIBRARIES": build_libraries(platform.c_compiler, sources, headers),
        "STEPLOG_BUILD_CLI": "ON" if platform.has_cli else "OFF",
        "STEPLOG_WITH_SDL": "OFF",
        "BUILD_TESTING": "OFF",
    }
    if platform.runner:
        settings |= {"CMAKE_SYSTEM_NAME": "Windows" if platform.is_windows else "Linux", "CMAKE_EXE_LINKER_FLAGS": "-static"}
    quietly("cmake", "-S", ROOT, "-B", WORK / platform.name, "-G", "Ninja", *(f"-D{key}={value}" for key, value in settings.items()))
    quietly("cmake", "--build", WORK / platform.name, "--parallel", str(os.cpu_count()), "--", "-k0")
