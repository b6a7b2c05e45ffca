"""The Python interface: the two tools, on the same code as the server and the command line."""

import json
import os
import threading
import weakref
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Mapping, Sequence
from concurrent.futures import Future
from contextlib import asynccontextmanager, suppress
from functools import partial, update_wrapper
from typing import Any, Concatenate, Literal, ParamSpec, Self

import trio

from odysseus_web_mcp.actors.system import open_system
from odysseus_web_mcp.config.settings import load_settings
from odysseus_web_mcp.tools.dispatch import Tools
from odysseus_web_mcp.tools.fetch.pictures import take_picture
from odysseus_web_mcp.tools.parameters import FETCH_PARAMETERS, SEARCH_PARAMETERS
from odysseus_web_mcp.tools.replies import Reply, to_json

Environment = Mapping[str, object]
Parameters = ParamSpec("Parameters")
ViewName = Literal["main", "full", "linked", "outline", "skim", "site", "links", "raw", "image"]

_CLOSED = "This Web is closed. Open a new one."


def _refuse_if_forked(opened_in: int) -> None:
    """A fork copies no thread, and the workers' pipes and the store are still the parent's."""
    if os.getpid() != opened_in:
        raise RuntimeError("This Web was opened before a fork. Open a new one in this process.")


class AsyncWeb:
    """What `open_web` yields. A failure is a reply too, with `exit_code` 1."""

    def __init__(self, tools: Tools) -> None:
        self._tools = tools
        self._closed = False
        self._pid = os.getpid()

    async def search(
        self,
        /,
        queries: str | Sequence[str] | None = None,
        *,
        mode: Literal["discovery", "grounding"] | None = None,
        vertical: Literal["general", "news", "academic", "code"] | None = None,
        freshness: Literal["day", "week", "month", "year"] | None = None,
        count: int | None = None,
        include_domains: Iterable[str] | None = None,
        exclude_domains: Iterable[str] | None = None,
        language: str | None = None,
        **loose: object,
    ) -> Reply:
        """Returns the reply of `web_search`. `loose` takes other tools' names for its arguments."""
        return await self._call("web_search", _named(locals(), SEARCH_PARAMETERS) | loose)

    async def fetch(
        self,
        /,
        url: str | None = None,
        *,
        urls: Iterable[str] | None = None,
        focus: str | None = None,
        find: str | None = None,
        sql: str | None = None,
        since: str | None = None,
        cursor: str | None = None,
        evidence_id: str | None = None,
        view: ViewName | None = None,
        pages: str | int | None = None,
        render: Literal["auto", "never", "always"] | None = None,
        max_chars: int | None = None,
        fresh: bool = False,
        all: bool = False,
        **loose: object,
    ) -> Reply:
        """Returns the reply of `web_fetch`, or with `all` the whole text, however long.

        A picture's bytes are `reply["image"]["data"]`.
        """
        return await self._call("web_fetch", _named(locals(), FETCH_PARAMETERS) | loose, all)

    async def _call(self, tool: str, arguments: dict[str, Any], is_whole: bool = False) -> Reply:
        _refuse_if_forked(self._pid)
        if self._closed:
            raise RuntimeError(_CLOSED)
        # Both ways through JSON, so that a program sends and gets exactly what a host would.
        arguments = json.loads(json.dumps(arguments, default=_as_json))
        reply = await self._tools.call(tool, arguments, is_whole=is_whole)
        picture = take_picture(reply)
        reply = dict(json.loads(to_json(reply)))
        for result in reply.get("results", [reply]):
            if picture and "image" in result:
                result["image"]["data"] = picture[1]
        return reply


def _named(values: Mapping[str, object], names: Iterable[str]) -> dict[str, object]:
    return {name: values[name] for name in names}


def _as_json(value: object) -> object:
    if isinstance(value, bytes | bytearray):
        return value.decode(errors="replace")
    return list(value) if isinstance(value, Iterable) else str(value)


def _as_setting(value: object) -> str:
    return ",".join(map(str, value)) if isinstance(value, list | tuple | set) else str(value)


@asynccontextmanager
async def open_web(env: Environment | None = None) -> AsyncIterator[AsyncWeb]:
    """The two tools, for Trio programs: `async with open_web() as web`.

    Settings come from `env` alone if it is given, else from the environment. A bad one raises a
    ValueError that names it.
    """
    if not trio.lowlevel.in_trio_task():
        raise RuntimeError("open_web is for Trio. With asyncio, call Web through to_thread.")
    values = os.environ if env is None else env
    settings = load_settings({name: _as_setting(v) for name, v in values.items() if v is not None})
    error = None
    async with open_system(settings) as system:
        web = AsyncWeb(Tools(system))
        try:
            yield web
        except (Exception, KeyboardInterrupt, SystemExit) as raised:
            error = raised  # raised outside, or the nursery would wrap it in a group
        finally:
            web._closed = True
    if error:
        raise error


def _blocking(
    method: Callable[Concatenate[AsyncWeb, Parameters], Awaitable[Reply]],
) -> Callable[Concatenate["Web", Parameters], Reply]:
    """The same method for `Web`, with the same parameters."""

    def call(self: "Web", /, *args: Parameters.args, **kwargs: Parameters.kwargs) -> Reply:
        return self._loop.wait_for(partial(method, self._loop.web, *args, **kwargs))

    update_wrapper(call, method)
    return call


class Web:
    """The two tools, as blocking methods that any thread may call.

    Settings are as for `open_web`. Use it in a `with` block, or call `close`: it runs a thread
    and some worker processes. One that is dropped stops them too.
    """

    def __init__(self, env: Environment | None = None) -> None:
        self._loop = _Loop(env)
        weakref.finalize(self, self._loop.stop).atexit = False  # at exit, workers end anyway
        self._loop.started.result()

    search = _blocking(AsyncWeb.search)
    fetch = _blocking(AsyncWeb.fetch)

    def close(self) -> None:
        """Stops the workers. A call that is still waiting raises RuntimeError."""
        self._loop.stop()
        self._loop.thread.join()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class _Loop:
    """The thread of a `Web`. It holds no reference to the `Web`, so that one can be collected."""

    def __init__(self, env: Environment | None) -> None:
        self.started: Future[None] = Future()
        self._pid = os.getpid()
        self._closing = trio.Event()
        self.thread = threading.Thread(
            target=trio.run, args=(self._run, env), name="odysseus-web", daemon=True
        )
        self.thread.start()

    def stop(self) -> None:
        """It doesn't wait, since the garbage collector may call it from the loop's own thread."""

        def ask_to_close(_: object) -> None:
            with suppress(trio.RunFinishedError):
                self._token.run_sync_soon(self._closing.set)

        if os.getpid() == self._pid:
            self.started.add_done_callback(ask_to_close)

    async def _run(self, env: Environment | None) -> None:
        self._token = trio.lowlevel.current_trio_token()
        try:
            async with open_web(env) as self.web, trio.open_nursery() as self._calls:
                self.started.set_result(None)
                await self._closing.wait()
                self._calls.cancel_scope.cancel()
        except Exception as error:
            if self.started.done():
                raise
            self.started.set_exception(error)

    def wait_for(self, call: Callable[[], Awaitable[Reply]]) -> Reply:
        _refuse_if_forked(self._pid)
        result: Future[Reply] = Future()
        scope = trio.CancelScope()

        async def run() -> None:
            try:
                with scope:
                    result.set_result(await call())
            except Exception as error:
                result.set_exception(error)
            finally:
                if not result.done():
                    result.set_exception(RuntimeError(_CLOSED))

        def start() -> None:
            try:
                self._calls.start_soon(run)
            except RuntimeError:  # the nursery has ended
                result.set_exception(RuntimeError(_CLOSED))

        try:
            self._token.run_sync_soon(start)
        except trio.RunFinishedError:
            raise RuntimeError(_CLOSED) from None
        try:
            return result.result()
        except KeyboardInterrupt:
            with suppress(trio.RunFinishedError):
                self._token.run_sync_soon(scope.cancel)
            raise
