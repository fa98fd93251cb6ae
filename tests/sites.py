"""A web site on loopback that also stands in for Wikipedia's API and for Serper."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

TIDES = """# Tides

Tides are the regular rise and fall of the sea along a coast. Sailors plan their trips around the tides.

## Cause of tides

The gravity of the Moon pulls the water of the oceans into two bulges. A coast has high tide when it passes a bulge.

The Sun also pulls on the oceans, but its effect on the tides is about half as strong. Low tide lies between the bulges.

## Spring and neap tides

A spring tide is an extra high tide that comes when the Sun and the Moon are in line. It happens twice a month.

A neap tide is a weak tide that comes when the Sun and the Moon are at right angles. Its range is small.

## Tide tables

A tide table lists the times and heights of the tides at one port. Most coasts have two high tides each day.
"""
BREAD = """# Sourdough bread

Sourdough bread is bread that rises with wild yeast. Bakers keep the yeast alive in a starter of flour and water.

## Baking sourdough

The dough rests overnight so that the bread gains flavour. A hot oven gives sourdough bread its dark crust.
"""


def as_html(markdown):
    blocks = markdown.strip().split("\n\n")
    return "".join(f"<h2>{b.lstrip('# ')}</h2>" if b.startswith("#") else f"<p>{b}</p>" for b in blocks)


class Site(ThreadingHTTPServer):
    """`routes` maps a path to (status, headers, body), or to a function of the request that returns one."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.routes, self.requests = {}, []

    def page(self, path, text, kind="text/markdown"):
        self.routes[path] = 200, {"Content-Type": kind}, text
        return self.url + path

    def wikipedia(self, results, articles):
        """`results` maps a query to titles, and `articles` a title to its HTML."""

        def api(request):
            query = request.query
            if query["action"] == "query":
                titles = results.get(query["srsearch"], [])
                return 200, {}, {"query": {"search": [{"ns": 0, "title": title} for title in titles]}}
            title = query["page"].replace("_", " ")
            if title not in articles:
                return 200, {}, {"error": {"code": "missingtitle", "info": "The page you specified doesn't exist."}}
            properties = {"disambiguation": ""} if "disambiguation" in title else {}
            return 200, {}, {"parse": {"title": title, "text": articles[title], "properties": properties}}

        self.routes["/w/api.php"] = api
        return self.url + "/w/api.php"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.route = urlsplit(self.path).path
        self.query = dict(parse_qsl(urlsplit(self.path).query))
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append(self)
        route = self.server.routes.get(self.route, (404, {}, ""))
        status, headers, body = route(self) if callable(route) else route
        body = json.dumps(body) if isinstance(body, dict) else body
        with suppress(OSError):
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body.encode() if isinstance(body, str) else body)

    do_POST = do_GET

    def log_message(self, *_):
        pass


@contextmanager
def serving():
    with Site() as site:
        threading.Thread(target=site.serve_forever, args=(0.01,), daemon=True).start()
        yield site
        site.shutdown()
