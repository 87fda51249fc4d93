"""Fuzzes bellpull's parsers under caps on time and memory. Exits with 1 if it finds a fault."""

import argparse
import re
import secrets
import sys
import tempfile
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from pkgutil import resolve_name

from .capped import CPU_SECONDS, MEGABYTES, Totals, run_capped
from .target import Place
from .targets import PLANS


def main() -> int:
    cli = argparse.ArgumentParser(prog="python -m benchmarks.fuzz", description=__doc__)
    cli.add_argument("names", nargs="*", metavar="NAME", help=f"the start of any of: {', '.join(PLANS)}")
    cli.add_argument("--seed", type=int, default=secrets.randbelow(10**6), help="a new one unless given")
    cli.add_argument("--scale", type=float, default=1, help="multiplies the number of inputs")
    cli.add_argument("--only", type=int, metavar="NUMBER", help="show and try this one input")
    cli.add_argument("--postgresql", action="store_true", help="try the parsers that store, on PostgreSQL")
    args = cli.parse_args()
    plans = {name: plan for name, plan in PLANS.items() if name.startswith(tuple(args.names) or "")}
    plans = {name: plan for name, plan in plans.items() if plan.stores or not args.postgresql}
    if not plans:
        cli.error("no parser has such a name")
    print(f"Seed {args.seed}. Each input may take {CPU_SECONDS:g} s of CPU time, and the process {MEGABYTES} MB.")
    print(f"{'':<22}{'inputs':>8}{'accepted':>10}{'faults':>8}{'CPU s':>8}{'peak MB':>9}{'slowest s':>11}  its number")
    faults = 0
    with ExitStack() as stack:
        cluster = args.postgresql and stack.enter_context(resolve_name("tests.support.postgres:postgres_cluster")())

        def new_database(folder: Path) -> str:
            return str(cluster.new_database()) if cluster else f"sqlite:///{folder / 'fuzz.db'}"

        for name, plan in plans.items():
            build, numbers = partial(plan.kind, name), range(round(plan.inputs * args.scale))
            if args.only is not None:
                numbers, folder = (
                    range(args.only, args.only + 1),
                    Path(stack.enter_context(tempfile.TemporaryDirectory())),
                )
                with closing(build(Place(folder, new_database(folder)))) as target:
                    print(_abridged(target.input(args.seed, args.only, plan.longest)))
            totals = run_capped(build, new_database, args.seed, numbers, plan.longest)
            _report(name, totals)
            faults += len(totals.faults)
    return int(faults > 0)


def _abridged(given: object) -> str:
    return re.sub(r"(.{1,200}?)\1{20,}", lambda found: f"«{found[1]}»×{len(found[0]) // len(found[1])}", repr(given))


def _report(name: str, totals: Totals) -> None:
    print(
        f"{name:<22}{totals.inputs:>8,}{totals.accepted / max(totals.inputs, 1):>10.0%}{len(totals.faults):>8}"
        f"{totals.seconds:>8.1f}{totals.megabytes:>9.0f}{totals.slowest:>11.3f}  {totals.slowest_number}"
    )
    alike: dict[str, list[int]] = {}
    for number, fault in totals.faults.items():
        places = re.findall(r'File ".*?", line \d+', fault)
        alike.setdefault(f"{places[-2:]}{fault.splitlines()[-1][:25]}", []).append(number)
    for numbers in alike.values():
        print(
            f"\n{len(numbers)} like input {numbers[0]}:\n{totals.faults[numbers[0]]}\n".encode(
                errors="replace"
            ).decode()
        )
    sys.stdout.flush()


if __name__ == "__main__":
    sys.exit(main())
