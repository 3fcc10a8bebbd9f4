"""A `footnote` command that writes the time of each model or tokenizer call to the file MODEL_TIMES."""

import os
from pathlib import Path
from time import monotonic

from core.memory import restart_with_small_heap
from core.models.encoder import Encoder
from footnote.cli.main import main


def timed(step, times):
    def run(*arguments, **options):
        started = monotonic()
        results = list(step(*arguments, **options))
        print(monotonic() - started, file=times)
        return results

    return run


restart_with_small_heap()
with Path(os.environ["MODEL_TIMES"]).open("a", buffering=1) as file:
    Encoder.tokenize, Encoder.run = timed(Encoder.tokenize, file), timed(Encoder.run, file)
    main()
