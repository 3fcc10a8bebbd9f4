"""A `footnote` command that writes down how long each call of a model takes, to the file in MODEL_TIMES."""

import os
from time import monotonic

from core.models.encoder import Encoder
from footnote.cli import main

run = Encoder.run

with open(os.environ["MODEL_TIMES"], "a", buffering=1) as times:  # noqa: PTH123

    def timed(*arguments, **options):
        started = monotonic()
        results = list(run(*arguments, **options))
        print(monotonic() - started, file=times)
        return results

    Encoder.run = timed
    main()
