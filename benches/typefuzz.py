"""Runs yinyang's typefuzz for a given time: typefuzz.py SECONDS RANDOM-SEED, then typefuzz's own arguments.

Its own command takes no random seed, ends at the first file that its type checker does not know, and ends when it has
used each file once. This goes on in both cases, and in one process, so that it pays for no restart.
"""

import random
import signal
import sys
import traceback
from importlib import import_module
from pathlib import Path


def main() -> None:
    signal.setitimer(signal.ITIMER_REAL, float(sys.argv.pop(1)))
    random.seed(int(sys.argv.pop(1)))
    # What Z3 prints at its time limit. The answers that it then owes would pass for a soundness bug.
    import_module("yinyang.config.Config").ignore_list.append("timeout")
    parser = import_module("yinyang.src.base.ArgumentParser").build_typefuzz_parser(str(Path.cwd()), "")
    arguments = import_module("yinyang.src.base.Driver").run_checks(parser, "typefuzz")
    fuzzer = import_module("yinyang.src.core.Fuzzer").Fuzzer(arguments, "typefuzz")
    fuzzer.terminate = lambda: None
    files, arguments.PATH_TO_SEEDS = sorted(arguments.PATH_TO_SEEDS), []
    while True:
        # It takes each file off this list as it starts on it.
        arguments.PATH_TO_SEEDS = arguments.PATH_TO_SEEDS or files.copy()
        try:
            fuzzer.run()
        except Exception:
            traceback.print_exc(limit=-1)


if __name__ == "__main__":
    main()
