"""Every address of the explorer. Starlette runs each function that is not `async` on a thread of its own."""

import asyncio
import mimetypes
import operator
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, PlainTextResponse, RedirectResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from dsmstore.catalog.confined import SAVED_FORMATS, ConfinedSql
from dsmstore.errors import DsmError, InputError, OutdatedError, UsageError, unknown_choice
from dsmstore.explorer.actions import Action
from dsmstore.explorer.explored import Explored
from dsmstore.explorer.notes import taking_notes
from dsmstore.explorer.parts import PARTS
from dsmstore.explorer.review import Review
from dsmstore.explorer.visit import Visit
from dsmstore.formats.pages import rendering

HERE = Path(__file__).parent
SCREENS = {"/": "overview", "/word": "word", "/pair": "pair", "/taxonomy": "taxonomy", "/sql": "sql"}
MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
PAGE_ROWS, PAGED_ROWS = 100, 10_000  # the rows of one page, and of all the pages of a query
KEPT_RESULTS = 4


def application(explored: Explored, is_closing: Callable[[], bool]) -> Starlette:
    for suffix, media_type in MEDIA_TYPES.items():  # the registry of some Windows machines has wrong ones
        mimetypes.add_type(media_type, suffix)
    app = Starlette(
        routes=[
            *(Route(path, partial(screen, name)) for path, name in SCREENS.items()),
            Mount("/static/pages", StaticFiles(directory=rendering.STATIC)),
            Mount("/static/explorer", StaticFiles(directory=HERE / "static")),
            Route("/api/parts/{name}", part),
            Route("/api/completions", completions),
            Route("/api/taxonomy", taxonomy, methods=["GET", "POST"]),
            Route("/api/taxonomy.{format}", taxonomy_file),
            Route("/api/concept", concept),
            Route("/api/decisions", decide, methods=["POST"]),
            Route("/api/save", save, methods=["POST"]),
            Route("/api/sql", partial(stoppable, sql_page), methods=["POST"]),
            Route("/api/sql.{format}", partial(stoppable, sql_file), methods=["POST"]),
        ],
        exception_handlers={DsmError: refusal, OSError: refusal},
    )
    app.state.explored, app.state.is_closing = explored, is_closing
    app.state.review, app.state.results = Review(explored), {}
    return app


def screen(name: str, request: Request) -> Response:
    """Draw a page with empty parts. An address whose space, embedding or method is gone leads to the default one."""
    visit = _visit(request)
    if lost := visit.lost_switches():
        return RedirectResponse(request.url.remove_query_params(list(lost)).include_query_params(lost=",".join(lost)))
    return _drawn(name, visit=visit, screen=name)


def part(request: Request) -> Response:
    if request.path_params["name"] not in PARTS:
        raise HTTPException(404)
    (gather, template), visit = PARTS[request.path_params["name"]], _visit(request)
    visit.explored.refresh()
    with taking_notes() as notes:
        return _drawn(f"parts/{template}", **gather(visit), visit=visit, notes=notes)


def completions(request: Request) -> Response:
    visit = _visit(request)
    visit.explored.refresh()
    return JSONResponse(visit.completions(visit.text("prefix")))


def taxonomy(request: Request) -> Response:
    """Send the taxonomy's changes since the browser's version. A POST first ranks the parents again."""
    return JSONResponse(request.app.state.review.changes(_visit(request).text("version"), request.method == "POST"))


def taxonomy_file(request: Request) -> Response:
    visit = _visit(request)
    suffix = _format(request, tuple(visit.explored.arrangement.downloads()))
    format = "sheet" if suffix == "xlsx" else None
    write = request.app.state.review.writer(visit.text("version"), format, bool(visit.text("accepted")))
    return _download(f"taxonomy.{suffix}", write)


def concept(request: Request) -> Response:
    return JSONResponse(request.app.state.review.details(_visit(request).text("term")))


async def decide(request: Request) -> Response:
    """Record a reviewer's action. The body has an `Action`, and the URL has the version that the reviewer saw."""
    try:
        action = Action(**await request.json())
        "".join(action[:-1]).encode()  # raises unless these fields are valid text
        operator.index(action.number)  # raises unless it is a whole number
    except (ValueError, TypeError):
        raise UsageError(f"Give a JSON object with some of these fields: {', '.join(Action._fields)}.") from None
    try:
        with taking_notes():
            changes = await run_in_threadpool(request.app.state.review.decide, _visit(request).text("version"), action)
    except InputError as error:  # there is no file or line to name
        raise UsageError(f"Not saved: {error.cause}. {error.cure}.") from None
    return JSONResponse(changes)


def save(request: Request) -> Response:
    return JSONResponse(request.app.state.review.save(_visit(request).text("version")))


async def stoppable(answer: Callable[[Request, ConfinedSql, str], Response], request: Request) -> Response:
    """Run the query in the request's body. Stop it if the browser gives up, as it does when the tab is closed."""
    visit, query = _visit(request), (await request.body()).decode(errors="replace")
    await run_in_threadpool(visit.explored.refresh)
    sql = visit.store.confined(space=visit.space, embedding=visit.embedding)
    running = asyncio.create_task(run_in_threadpool(answer, request, sql, query))
    while not running.done():
        await asyncio.wait([running], timeout=0.1)
        if request.app.state.is_closing() or await request.is_disconnected():
            sql.stop()
    return running.result()


def sql_page(request: Request, sql: ConfinedSql, query: str) -> Response:
    """Run the query once and cut all pages from that result, since a second run may reorder tied rows."""
    visit, start, results = _visit(request), time.perf_counter(), request.app.state.results
    page, key = visit.number("page", 1, PAGED_ROWS // PAGE_ROWS), (query, visit.space, visit.embedding, visit.contents)
    if (rows := results.pop(key, None)) is None or "page" not in visit.given:
        rows = sql.page(query, 0, PAGED_ROWS + 1)
    request.app.state.results = dict([*results.items(), (key, rows)][-KEPT_RESULTS:])
    offset = (page - 1) * PAGE_ROWS
    return _drawn(
        "parts/rows",
        visit=visit,
        columns=[(name, kind.is_numeric()) for name, kind in rows.schema.items()],
        rows=rows.slice(offset, PAGE_ROWS).rows(),
        offset=offset,
        page=page,
        total=min(len(rows), PAGED_ROWS),
        is_cut=len(rows) > PAGED_ROWS,
        seconds=time.perf_counter() - start,
    )


def sql_file(request: Request, sql: ConfinedSql, query: str) -> Response:
    return _download(f"rows.{_format(request, SAVED_FORMATS)}", partial(sql.save, query))


async def refusal(request: Request, error: Exception) -> Response:
    return PlainTextResponse(str(error), 409 if isinstance(error, OutdatedError) else 400)


def _visit(request: Request) -> Visit:
    return Visit(request.app.state.explored, request.query_params)


def _format(request: Request, formats: tuple[str, ...]) -> str:
    if (format := str(request.path_params["format"])) not in formats:
        raise unknown_choice("format", format, formats)
    return format


def _drawn(template: str, /, **shown: object) -> Response:
    return HTMLResponse(rendering.templates(HERE / "templates").get_template(f"{template}.html").render(shown))


def _download(name: str, write: Callable[[Path], object]) -> Response:
    with tempfile.TemporaryDirectory() as folder:
        write(path := Path(folder, name))
        headers = {"Content-Disposition": f'attachment; filename="{name}"'}
        return Response(path.read_bytes(), headers=headers, media_type="application/octet-stream")
