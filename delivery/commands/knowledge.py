"""`knowledge`: the library of documents that runs draw on."""

import json

import click

from delivery.terminal import inert, progress, say
from knowledge.library import Library
from program.settings import load_settings


@click.group("knowledge")
def command() -> None:
    """Keep a library of documents. A run with no --source draws on those that cover its topic.

    \b
    Example:
      lessonproof knowledge add handbook.pdf notes/
    """


@command.command()
@click.argument("sources", nargs=-1, required=True, metavar="PATH|URL...")
def add(sources: tuple[str, ...]) -> None:
    """Add files, folders or URLs. Only new and changed passages are embedded."""
    from knowledge.embedding import Embedder
    from knowledge.passages import cut
    from program.gather import library_index
    from program.sources import read_documents

    settings = load_settings()
    library = Library(settings.home)
    known = {entry.location for entry in library.entries()}
    documents = read_documents(sources, settings, lambda reason: say(f"Skipped: {reason}"))
    passages = [passage for document in documents for passage in cut(document, settings.chunk_words)]
    embedded = library_index(settings, Embedder(settings.embedding_model), progress()).update(passages)
    library.add(documents)
    for document in documents:
        click.echo(inert(f"{'Kept' if document.location in known else 'Added'} {document.name}"))
        for gap in document.gaps:
            say(f"Skipped: {gap}")
    say(f"Embedded {embedded:,} of {len(passages):,} passages.")


@command.command("list")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object for each document.")
def list_documents(as_json: bool) -> None:
    """List the documents."""
    entries = Library(load_settings().home).entries()
    if not entries:
        say("The library is empty. Add to it with `lessonproof knowledge add PATH`.")
    width = max((len(entry.name) for entry in entries), default=0)
    for entry in entries:
        if as_json:
            click.echo(json.dumps({**entry.model_dump(exclude={"page"}), "missing": entry.missing}))
        else:
            click.echo(inert(f"{entry.name:{width}}  {entry.location}{'  (missing)' if entry.missing else ''}"))


@command.command()
@click.argument("documents", nargs=-1, required=True, metavar="NAME|PATH|URL...")
def remove(documents: tuple[str, ...]) -> None:
    """Drop documents, or all those in a folder. The files themselves stay."""
    from knowledge.embedding import Embedder
    from program.gather import library_index

    settings = load_settings()
    removed = Library(settings.home).remove(documents)
    for entry in removed:
        click.echo(inert(f"Removed {entry.name}"))
    library_index(settings, Embedder(settings.embedding_model), progress()).remove([e.location for e in removed])
