"""The real actors in a world with no sockets, processes or threads, for the mock clock."""

import io
import socket
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from ipaddress import ip_address

import h11
import trio
import trio.testing

from odysseus_web_mcp.actors.system import World, open_system
from odysseus_web_mcp.config.settings import load_settings
from odysseus_web_mcp.messages.failures import Failure
from odysseus_web_mcp.tools.dispatch import Tools
from odysseus_web_mcp.workers.child import ChildDied
from odysseus_web_mcp.workers.jobs import perform
from odysseus_web_mcp.workers.wire import HEADER_BYTES, unpack, write_message
from tests.support.loopback import require_local_providers

PUBLIC = "93.184.215.14"  # only ever given to the fake network
FOREVER = float("inf")
RESET = object()


@dataclass
class Response:
    body: str | bytes = b""
    status: int = 200
    headers: dict = field(default_factory=dict)
    after: float = 0
    content_type: str = "text/html"


@dataclass
class Seen:
    at: float
    host: str
    target: str
    headers: dict
    body: bytes


class FakeNetwork:
    """`hosts` maps a name to a Response, RESET, or a function from the request to either."""

    def __init__(self):
        self.hosts = {}
        self.dns = {}  # name to addresses, or to a function that gives them; else PUBLIC
        self.silent_addresses = set()
        self.lookups = []
        self.dialled = []
        self.requests = []
        self.open_connections = 0
        self.nursery = None

    def times(self, host):
        return [round(seen.at, 3) for seen in self.requests if seen.host == host]

    async def resolve(self, host):
        await trio.lowlevel.checkpoint()
        self.lookups.append(host)
        answer = self.dns.get(host, [PUBLIC] if host.rstrip(".") in self.hosts else None)
        if answer is None:
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        return [ip_address(text) for text in (answer() if callable(answer) else answer)]

    async def connect(self, address, port):
        self.dialled.append((str(address), port))
        await trio.sleep(FOREVER if str(address) in self.silent_addresses else 0)
        ours, theirs = trio.testing.memory_stream_pair()
        self.open_connections += 1
        self.nursery.start_soon(self._serve, theirs)
        return ours

    async def _serve(self, stream):
        try:
            while seen := await self._read_request(stream):
                self.requests.append(seen)
                route = self.hosts[seen.host]
                response = route(seen) if callable(route) else route
                if response is RESET:
                    return
                with trio.move_on_after(response.after):
                    if not await stream.receive_some():
                        return
                await stream.send_all(_on_the_wire(response))
        except trio.BrokenResourceError:
            pass
        finally:
            self.open_connections -= 1
            await trio.aclose_forcefully(stream)

    async def _read_request(self, stream):
        parser, request, body = h11.Connection(h11.SERVER), None, b""
        while not isinstance(event := parser.next_event(), h11.EndOfMessage):
            if event is h11.NEED_DATA:
                if not (data := await stream.receive_some()):
                    return None
                parser.receive_data(data)
            elif isinstance(event, h11.Request):
                request = event
            else:
                body += event.data
        headers = {name.decode(): value.decode() for name, value in request.headers}
        host = headers["host"].partition(":")[0].rstrip(".")
        return Seen(trio.current_time(), host, request.target.decode(), headers, body)


def _on_the_wire(response):
    body = response.body.encode() if isinstance(response.body, str) else response.body
    headers = {"Content-Type": response.content_type, "Content-Length": len(body)}
    lines = "".join(f"{name}: {value}\r\n" for name, value in (headers | response.headers).items())
    return f"HTTP/1.1 {response.status} X\r\n{lines}\r\n".encode() + body


def from_a_child(message):
    """What the server would get. It refuses a type that is not one of our messages."""
    pipe = io.BytesIO()
    write_message(pipe, message)
    return unpack(pipe.getbuffer()[HEADER_BYTES:])


class FakeWorkers:
    """Does the real jobs in this process. `cost` gives a job's seconds, or raises in its place."""

    def __init__(self):
        self.cost = lambda job: 0
        self.memory = lambda job: 0
        self.start_s = 0
        self.all = []

    @property
    def alive(self):
        return sum(worker.alive for worker in self.all)

    async def start(self, module):
        await trio.sleep(self.start_s)
        self.all.append(worker := _Worker(self))
        return worker


class _Worker:
    def __init__(self, pool):
        self._pool = pool
        self.alive = True
        self.memory_bytes = 0

    async def send(self, message):
        await trio.lowlevel.checkpoint()
        job, _seconds = message
        self._done_at, self.memory_bytes = trio.current_time(), self._pool.memory(job)
        try:
            self._done_at += self._pool.cost(job)
            self._result = from_a_child(perform(job))
        except (Failure, ChildDied, ZeroDivisionError) as error:
            self._result = error

    async def receive(self):
        await trio.sleep_until(self._done_at)
        if isinstance(self._result, ChildDied):
            self.alive = False
            raise self._result
        return self._result, False

    async def kill(self):
        self.alive = False


async def _inline(operation):
    await trio.lowlevel.checkpoint()
    return operation()


class Simulation:
    def __init__(self, data_dir):
        self.data_dir = data_dir
        self.network = FakeNetwork()
        self.hosts = self.network.hosts
        self.workers = FakeWorkers()
        self.run_blocking = _inline
        self.wall_clock_offset_s = 0

    @asynccontextmanager
    async def running(self, chain="searxng", **settings):
        """Each provider in `chain` is the fake host NAME.example."""
        values = {f"{name.upper()}_URL": f"http://{name}.example" for name in chain.split(",")}
        values |= {"DATA_DIR": self.data_dir, "SEARCH_PROVIDER_CHAIN": chain, **settings}
        values.setdefault("OCR_DATA", self.data_dir)  # none, whatever this machine has
        environment = {f"WEB_MCP_{name}": str(value) for name, value in values.items()}
        environment |= dict.fromkeys(["BRAVE_API_KEY", "TAVILY_API_KEY", "SERPER_API_KEY"], "k3y")
        environment |= {name: key for name, key in settings.items() if name.endswith("_API_KEY")}
        require_local_providers(environment, fake_network=True)
        world = World(
            self.network,
            self.workers.start,
            lambda operation: self.run_blocking(operation),
            lambda: 1.8e9 + trio.current_time() + self.wall_clock_offset_s,
        )
        try:
            async with trio.open_nursery() as self.network.nursery:
                async with open_system(load_settings(environment), world) as self.system:
                    self.tools = Tools(self.system)
                    yield self
                self.network.nursery.cancel_scope.cancel()
        except* AssertionError as group:
            while isinstance(group, BaseExceptionGroup):
                group = group.exceptions[0]
            raise group from None

    async def fetch(self, url=None, **arguments):
        return await self.tools.call("web_fetch", {"url": url, **arguments})

    async def search(self, queries="trio nursery", **arguments):
        return await self.tools.call("web_search", {"queries": queries, **arguments})


async def timed(awaitable):
    """The result, and the virtual seconds that it took."""
    started = trio.current_time()
    result = await awaitable
    return result, round(trio.current_time() - started, 3)


async def gather(*awaitables):
    results = [None] * len(awaitables)

    async def collect(index):
        results[index] = await awaitables[index]

    async with trio.open_nursery() as nursery:
        for index in range(len(awaitables)):
            nursery.start_soon(collect, index)
    return results
