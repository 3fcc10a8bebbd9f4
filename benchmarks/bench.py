"""Every speed and memory target, in one run. docs/benchmarks.md has the method.

    python -m benchmarks.bench EVAL_FOLDER --peers PYTHON --release COMMAND [--only PART ...]

It exits 1 if a target is missed. Run it on an otherwise idle machine.
"""

import argparse
import json
import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import frameworks, overview, quick_paths, release, scale, serving, small_bases, takeover
from benchmarks.figures import show
from tests.helpers import PRODUCT_VARIABLES

ON_AWS_DOCS = ("frameworks", "quick", "split", "serve")
PARTS = (*ON_AWS_DOCS, "release", "small", "overview", "takeover", "scale")


def measure(sets, peers_python, baseline, parts, home):
    question_set = sets / "aws-docs"
    lines = (question_set / "questions.jsonl").read_text().splitlines()
    questions = [json.loads(line)["question"] for line in lines]
    env = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(PRODUCT_VARIABLES) or name == "FOOTNOTE_MODEL_CACHE"
    } | {"FOOTNOTE_HOME": home, "PORT": "0"}
    if set(parts) & set(ON_AWS_DOCS):
        # These parts use the documents that this indexes.
        ours = frameworks.run("Footnote", sys.executable, question_set, env)
    if "frameworks" in parts:
        tuned = frameworks.run_tuned(peers_python, question_set, env)
        plain = [frameworks.run(name, peers_python, question_set, env) for name in frameworks.ON_DEFAULTS]
        yield from frameworks.compare(ours, tuned, plain)
    if "split" in parts:
        yield from serving.split_processes(env, questions)
    if "quick" in parts:
        yield from quick_paths.cached_answer(env, questions)
        yield from quick_paths.cold_commands(env, questions)
    if "serve" in parts:
        yield from serving.one_process(env, question_set / "docs", questions)
    if "release" in parts:
        yield from release.measure(sets, env, baseline)
    if "small" in parts:
        yield from small_bases.measure(env, baseline)
    if "overview" in parts:
        yield from overview.measure(env, baseline)
    if "takeover" in parts:
        yield from takeover.measure()
    if "scale" in parts:
        yield from scale.measure(sets)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sets", type=Path, help="the folder that holds aws-docs and the other question sets")
    parser.add_argument("--peers", type=Path, required=True, help="the Python that has the other frameworks")
    parser.add_argument("--release", type=Path, required=True, help="the `footnote` command to compare with")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    options = parser.parse_args()
    if not (options.sets / "aws-docs").is_dir():
        parser.error(f"{options.sets} has no aws-docs; name the folder with `make bench EVAL=FOLDER`.")
    sets, peers_python, rows = options.sets.absolute(), options.peers.absolute(), []
    baseline = [str(options.release.absolute())]
    with TemporaryDirectory() as home:
        os.chdir(home)  # away from any .env
        for row in measure(sets, peers_python, baseline, options.only, home):
            print(f"{row.measure}: {row.figure}", file=sys.stderr)
            rows.append(row)
    show(rows)
    sys.exit(any(row.met is False for row in rows))


if __name__ == "__main__":
    main()
