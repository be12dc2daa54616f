"""The benchmark's parts. scripts/bench makes the files that they use, and starts this in their folder."""

import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import large
import peers
from timing import Contender, Way, compare

HERE, BINARY = os.getcwd(), os.environ["LDMEND"]


def exports() -> dict[str, str]:
    script = f'eval "$({shlex.quote(BINARY)} env --shell sh)" && env -0'
    listed = subprocess.run(["sh", "-c", script], capture_output=True, text=True, check=True).stdout
    variables = dict(entry.split("=", 1) for entry in listed.split("\0") if entry)
    return {name: value for name, value in variables.items() if name.startswith(("LDMEND_", "LD_PRELOAD"))}


BARE = Way("bare")
EMPTY = Way("empty preload", variables={"LD_PRELOAD": f"{HERE}/libempty.so"})
LDMEND = Way("ldmend", variables=exports())
# As under `ldmend run`, which also notes each link and start.
Path("trace").touch()
TRACED = Way("with the trace", variables=LDMEND.variables | {"LDMEND_TRACE": f"{HERE}/trace"})
# With no folder for the build's mark, each link is the first to need a mend.
FIRST = Way("as the build's first", variables={"LD_PRELOAD": LDMEND.variables["LD_PRELOAD"]})

BY_HAND = ["gcc", "-no-pie", "main.o", "-Llib", "-lsci", "-lpmi", f"-Wl,-rpath,{HERE}/lib", "-o", "app"]
CONFIGURE = ["./configure", "--disable-dependency-tracking"]


def under(ways: list[Way], *steps: list[str]) -> list[Contender]:
    return [Contender(way.name, way, list(steps)) for way in ways]


def start() -> None:
    loop = ["sh", "-c", "i=0; while [ $((i += 1)) -le 300 ]; do /bin/true; done"]
    compare("300 processes, started from a shell", under([EMPTY, LDMEND, TRACED], loop), rounds=41)


def link() -> None:
    compare("a small link that works", under([BARE, LDMEND, TRACED], BY_HAND), rounds=41, times=10)
    compare("the same with lld", under([BARE, LDMEND], [*BY_HAND, "-fuse-ld=lld"]), rounds=21, times=10)


def project() -> None:
    BARE.seconds(CONFIGURE, "jansson")
    BARE.seconds(["make", "-C", "src"], "jansson")
    # -W has make take a file as new: each source is compiled, and then the library is linked.
    sources = sorted(source.name for source in Path("jansson/src").glob("*.c") if source.with_suffix(".lo").exists())
    steps = [["make", "-s", "-W", source, source.replace(".c", ".lo")] for source in sources]
    steps.append(["make", "-s", "libjansson.la", "-W", "value.lo"])
    title = "compiling and linking Jansson"
    compare(title, under([BARE, LDMEND], *steps), rounds=11, folder="jansson/src")


def configure() -> None:
    compare("Jansson's configure", under([BARE, LDMEND], CONFIGURE), rounds=9, folder="jansson")


def mend() -> None:
    broken = ["gcc", "-static", "main.o", "-Llib", "-lsci", "-lpmi", "-o", "app"]
    contenders = [Contender("by hand", BARE, [BY_HAND]), *under([LDMEND, FIRST], broken)]
    compare("a small mended link", contenders, rounds=21, times=5)


def reach() -> None:
    """A library is left off the line, and lies among many others."""
    for count in (1000, 10000):
        folder = f"{HERE}/reach{count}"
        os.makedirs(folder)
        for number in range(count - 1):
            shutil.copy("lib/libpmi.so.1", f"{folder}/libother{number}.so")
        shutil.copy("libgrid.a", folder)
        broken = ["gcc", f"{HERE}/fit/grid.o", f"-L{folder}", "-o", "app"]
        contenders = [Contender("by hand", BARE, [[*broken, "-lgrid"]]), Contender("ldmend", LDMEND, [broken])]
        compare(f"a library is added, of {count:,} within reach", contenders, rounds=15, times=3, folder="fit")


def large_link() -> None:
    small, made = large.make(Path("small"), 2000, 30), large.make(Path("large"), 20000, 300)
    for linker, rounds in [("lld", 11), ("gold", 9), ("bfd", 3)]:
        choice, seconds = [f"-fuse-ld={linker}"], []
        for title, link in [("2,000 objects and 30 libraries", small), ("20,000 objects and 300 libraries", made)]:
            by_hand, mended = link.by_hand + choice, link.broken + choice
            contenders = [Contender("by hand", BARE, [by_hand]), Contender("ldmend", LDMEND, [mended])]
            seconds.append(compare(f"a mended link of {title}, {linker}", contenders, rounds))
        BARE.seconds(["large/app"])
        by_hand_growth, growth = (larger / smaller for smaller, larger in zip(*seconds))
        print(f"| the larger over the smaller, {linker} | by hand: {by_hand_growth:.1f} | ldmend {growth:.1f} |")
    heap = large.helper_heap(LDMEND, [*made.broken, "-fuse-ld=gold"], BINARY)
    print(f"| ldmend's own heap in the larger | | {heap:.0f} MB |")


def look_ups() -> None:
    listed, missed = large.look_ups(LDMEND, large.make(Path("lookups"), 300, 300))
    print(f"| 100 `-L` folders, 300 libraries | | listings of a folder: {listed}; look-ups that miss: {missed} |")


def noise() -> None:
    plain = ["clang", "-c", "empty.c"]
    noisy = [*plain, "-Werror", "-Llib", "-lpmi", f"-Wl,-rpath,{HERE}/lib"]
    contenders = [Contender("plain", BARE, [plain]), Contender("ldmend", LDMEND, [noisy])]
    compare("a mended clang compile of an empty file", contenders, rounds=41, times=10)


def nvcc() -> None:
    program = f"{os.environ['TOOLCHAINS']}/cuda12.2/bin/nvcc"
    steps = {
        "a mended nvcc compile": ["-Wall", "-fPIC", "-c", "kernel.cu"],
        "a mended nvcc link": ["main.o", "-Llib", "-lsci", "-lpmi", f"-Wl,-rpath,{HERE}/lib", "-pthread", "-o", "app"],
    }
    for title, words in steps.items():
        forwarded = Contender("forwarding", BARE, [[program, "-forward-unknown-to-host-compiler", *words]])
        compare(title, [forwarded, Contender("ldmend", LDMEND, [[program, *words]])], rounds=11)


def peer_table() -> None:
    peers.table([Way("ldmend", prefix=(BINARY, "run", "--")), Way("mold", prefix=("mold", "-run")), peers.as_ld("lld", "ld.lld")])


PARTS: dict[str, Callable[[], None]] = {
    "start": start,
    "link": link,
    "project": project,
    "configure": configure,
    "mend": mend,
    "reach": reach,
    "large": large_link,
    "lookups": look_ups,
    "noise": noise,
    "nvcc": nvcc,
    "peers": peer_table,
}

if __name__ == "__main__":
    chosen = sys.argv[1:] or list(PARTS)
    if not set(chosen) <= set(PARTS):
        raise SystemExit(f"bench: the parts are {', '.join(PARTS)}")
    print("| work | reference | ratio to it: median (quartiles) |\n| --- | --- | --- |")
    for part in chosen:
        PARTS[part]()
