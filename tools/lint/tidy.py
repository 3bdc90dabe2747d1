"""Runs clang-tidy on every core, skipping a file that has passed before with the same content, headers and flags."""

import argparse
import hashlib
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor

from tools.cache import cache_folder
from tools.command import ROOT, output_of, run_command


def fingerprint(source: str, flags: list[str], tool: bytes) -> str:
    """Leaves out the checkout's path, so that a fresh clone finds what another has checked."""
    digest = hashlib.sha256(tool + repr([source, *flags]).encode())
    for name in output_of(["g++", *flags, "-MM", source]).replace("\\\n", " ").split()[1:]:
        digest.update((ROOT / name).read_bytes())
    return digest.hexdigest()


def check(source: str, flags: list[str], tool: bytes) -> bool:
    passed = cache_folder() / "clang-tidy" / fingerprint(source, flags, tool)
    if passed.exists():
        return True
    done = subprocess.run(["clang-tidy", "--quiet", source, "--", *flags], cwd=ROOT, capture_output=True, text=True)
    if done.returncode != 0:
        print(f"clang-tidy {source}\n{done.stdout}{done.stderr}")
        return False
    print(f"clang-tidy {source}")
    passed.parent.mkdir(exist_ok=True)
    passed.touch()
    return True


def main() -> bool:
    parser = argparse.ArgumentParser()
    parser.add_argument("--sources", type=str.split, required=True)
    parser.add_argument("flags", nargs="*")
    arguments = parser.parse_args()
    tool = output_of(["clang-tidy", "--version"]).split("Host CPU")[0].encode() + (ROOT / ".clang-tidy").read_bytes()
    pool = ThreadPoolExecutor(len(os.sched_getaffinity(0)))
    try:
        return all(list(pool.map(lambda source: check(source, arguments.flags, tool), arguments.sources)))
    finally:
        pool.shutdown(cancel_futures=True)


run_command(main)
