"""footnote eval."""

from pathlib import Path

import click

from footnote.cli.common import load_settings


@click.command("eval")
@click.argument("folder")
@click.option("--kb", "kb_name", metavar="NAME", help="Rate this knowledge base instead of FOLDER/docs.")
@click.option("--limit", type=click.IntRange(min=1), metavar="N", help="Ask a fixed sample of N questions.")
@click.option("--whole", is_flag=True, help="Judge replies as whole answers, not as short ones.")
@click.option("--json", "as_json", is_flag=True, help="Print the report as JSON.")
def evaluate(folder: str, kb_name: str | None, limit: int | None, whole: bool, as_json: bool) -> None:
    """Rate the answers to FOLDER/questions.jsonl. Nothing is stored."""
    from footnote.evaluation import running

    load_settings()
    report = running.evaluate(Path(folder).expanduser(), kb_name, limit, whole=whole)
    click.echo(report.model_dump_json() if as_json else running.report_text(report))
    if report.errors:
        raise click.exceptions.Exit(1)


COMMANDS = [evaluate]
