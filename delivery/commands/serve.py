"""`serve`: starts the REST API and the web app."""

import socket
from contextlib import suppress

import click

from signatures.errors import InputError


@click.command("serve")
@click.option("--host", default="127.0.0.1", show_default=True, help="Any but loopback needs LESSONPROOF_TOKEN.")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 takes a free one.")
@click.option("--model", help="`local` or `provider/model`.")
@click.option("--no-web", is_flag=True, help="Let no request search or read the web.")
def command(host: str, port: int, model: str | None, no_web: bool) -> None:
    """Serve the web app at / and the REST API, with Swagger at /docs."""
    from delivery.terminal import say
    from knowledge.addresses import is_loopback
    from program.settings import load_settings

    settings = load_settings(model=model)
    if not is_loopback(host) and not settings.token:
        raise InputError(f"Serving on {host or 'every address'} needs a token. Set LESSONPROOF_TOKEN to a long secret.")
    family, shown = (socket.AF_INET6, f"[{host}]") if ":" in host else (socket.AF_INET, host)
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        cause = error.strerror.partition(" (")[0] if error.strerror else error
        raise InputError(f"Cannot listen on {shown}:{port}: {cause}. Choose another --port or --host.") from None
    with listener:
        from delivery.service.app import Server, create_app
        from program.studio import Studio
        from signatures.runs import Status

        studio = Studio(settings)
        server = Server(create_app(studio, web_allowed=not no_web))
        for line in studio.models.describe():
            say(line)
        if stopped := sum(record.status is Status.INTERRUPTED for record in studio.runs.list()):
            say(f"Recent runs that were stopped: {stopped}. The web app offers to resume them.")
        say(f"Lessonproof is at http://{shown}:{listener.getsockname()[1]}/ and its API at /docs. Ctrl+C stops it.")
        with suppress(KeyboardInterrupt):  # which uvicorn raises again once it has shut down
            server.run([listener])
