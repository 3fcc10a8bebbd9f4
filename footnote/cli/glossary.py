"""footnote define."""

import click

from footnote.cli.common import kb_option, open_app, tell


@click.command()
@click.argument("words", metavar="TERM", nargs=-1)
@kb_option
def define(words: tuple[str, ...], kb_name: str) -> None:
    """Show a term or an acronym from the glossary."""
    from kb.glossary.definitions import not_found
    from kb.glossary.entries import entry_text

    app = open_app()
    definition = app.glossaries.define(app.knowledge_base(kb_name), " ".join(words))
    if not definition.entries:
        tell(not_found(definition))
        raise click.exceptions.Exit(1)
    click.echo("\n\n".join(f"{entry_text(e.entry)}\nSource: {e.filename}" for e in definition.entries))


COMMANDS = [define]
