#!/usr/bin/env python3
"""Holds what repaired programs compute against what CUDA 11.8's own builds of them do.

usage: differential.py reference COUNT NVCC      builds the references in the current folder
       differential.py repaired COUNT WRAPPER    builds the same programs through nvcc-wrap
       differential.py compare REFERENCES        runs both sets, and fails if any pair differs

A program may also be refused, or be built with a notice that its source differs. Those are counted
apart, as the meaning of a program with Thrust cannot be kept below 5.0.
"""
import os
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from random_programs import program_for


def build(seed: int, compiler: str, is_reference: bool) -> None:
    program = program_for(seed)
    Path(f"{seed}.cu").write_text(program.source)
    flags = program.reference_flags if is_reference else program.settings + program.flags
    done = subprocess.run([compiler, *flags, f"{seed}.cu", "-o", f"{seed}.bin"], capture_output=True, text=True)
    Path(f"{seed}.said").write_text(done.stderr)
    if done.returncode != 0 and is_reference:
        sys.exit(f"the reference of program {seed} does not build:\n{done.stderr}")


def output_of(program: Path) -> str:
    """A reference is run only once, however many sets are held against it."""
    saved = program.with_suffix(".printed")
    if not saved.exists():
        done = subprocess.run([program.absolute()], capture_output=True, text=True, timeout=120)
        saved.write_text(f"{done.stdout}status {done.returncode}\n")
    return saved.read_text()


def verdict_on(said: Path, references: Path) -> str:
    program = said.with_suffix(".bin")
    may_change = "thrust" in said.with_suffix(".cu").read_text()
    if not program.exists():
        return "refused" if may_change and "not repaired" in said.read_text() else "NOT BUILT"
    expected = output_of(references / program.name)
    if not all(line.startswith(("0 0 ", "status 0")) for line in expected.splitlines()):
        return "REFERENCE FAILS"
    if output_of(program) == expected:
        return "same"
    return "differs, with a notice" if may_change and "which differs" in said.read_text() else "DIFFERS"


def compare(references: Path) -> bool:
    programs = sorted(Path().glob("*.said"), key=lambda path: int(path.stem))
    with ThreadPoolExecutor(8) as pool:
        verdicts = list(pool.map(lambda said: verdict_on(said, references), programs))
    for verdict, count in Counter(verdicts).items():
        seeds = [said.stem for said, own in zip(programs, verdicts) if own == verdict]
        print(f"{verdict}: {count}" + ("" if verdict == "same" else f" (seeds {' '.join(seeds[:20])})"))
    return bool(verdicts) and not any(verdict.isupper() for verdict in verdicts)


def main() -> None:
    match sys.argv[1:]:
        case ["reference" | "repaired" as kind, count, compiler]:
            with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
                list(pool.map(lambda seed: build(seed, compiler, kind == "reference"), range(int(count))))
        case ["compare", references]:
            sys.exit(0 if compare(Path(references)) else 1)
        case _:
            sys.exit(__doc__)


if __name__ == "__main__":
    main()
