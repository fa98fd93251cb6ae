"""The real service on a loopback port."""

import json
import socket
import threading
from contextlib import contextmanager

import httpx

from delivery.service.app import Server, create_app


@contextmanager
def serve(studio, web=False):
    """Gives a client. Leaving the block is Ctrl+C."""
    server = Server(create_app(studio, web))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            with httpx.Client(base_url=url, timeout=120, trust_env=False, verify=False) as client:
                yield client
        finally:
            server.should_exit = True
            thread.join()


def events(client, run_id, **headers):
    """Follows a run to its end, and gives the id and data of each event."""
    messages = client.get(f"/runs/{run_id}/events", headers=headers).text.strip().split("\n\n")
    fields = [dict(line.split(": ", 1) for line in message.split("\n")) for message in messages]
    return [(found.get("id"), json.loads(found["data"])) for found in fields if "data" in found]


def ending(client, run_id):
    return events(client, run_id)[-1][1]["record"]


class Gate:
    """Holds the model in the middle of a run."""

    def __init__(self):
        self.reached, self.open = threading.Event(), threading.Event()

    def hold(self):
        self.reached.set()
        assert self.open.wait(60)
