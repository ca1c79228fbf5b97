"""Every address of the explorer. A plain function runs on a thread of its own."""

import asyncio
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import polars as pl
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from dsmstore.catalog.confined import SAVED_FORMATS, ConfinedSql
from dsmstore.errors import DsmError, InputError, UsageError, unknown_choice
from dsmstore.explorer.explored import Explored
from dsmstore.explorer.notes import taking_notes
from dsmstore.explorer.parts import PARTS
from dsmstore.explorer.visit import Visit
from dsmstore.formats.pages import rendering

HERE = Path(__file__).parent
SCREENS = {"/": "overview", "/word": "word", "/pair": "pair", "/taxonomy": "taxonomy", "/sql": "sql"}
SHEET = dict.fromkeys(("hyponym", "hypernym", "decision", "proposed"), pl.String)
PAGE_ROWS = 100


def application(explored: Explored, is_closing: Callable[[], bool]) -> Starlette:
    app = Starlette(
        routes=[
            *(Route(path, partial(screen, name)) for path, name in SCREENS.items()),
            Mount("/static/pages", StaticFiles(directory=rendering.STATIC)),
            Mount("/static/explorer", StaticFiles(directory=HERE / "static")),
            Route("/api/parts/{name}", part),
            Route("/api/completions", completions),
            Route("/api/taxonomy", taxonomy),
            Route("/api/taxonomy.{format}", taxonomy_file),
            Route("/api/decisions", decisions),
            Route("/api/decisions", decide, methods=["POST"]),
            Route("/api/sql", partial(stoppable, sql_page), methods=["POST"]),
            Route("/api/sql.{format}", partial(stoppable, sql_file), methods=["POST"]),
        ],
        exception_handlers={DsmError: refusal, OSError: refusal},
    )
    app.state.explored, app.state.is_closing = explored, is_closing
    return app


async def screen(name: str, request: Request) -> Response:
    return _drawn(name, visit=_visit(request), screen=name)


def part(request: Request) -> Response:
    if request.path_params["name"] not in PARTS:
        raise HTTPException(404)
    (gather, template), visit = PARTS[request.path_params["name"]], _visit(request)
    _ = visit.contents
    with taking_notes() as notes:
        return _drawn(f"parts/{template}", **gather(visit), visit=visit, notes=notes)


def completions(request: Request) -> Response:
    visit = _visit(request)
    visit.explored.catch_up()
    found = visit.store.complete(visit.text("prefix"), space=visit.space, embedding=visit.embedding)
    return JSONResponse(found.to_dicts())


def taxonomy(request: Request) -> Response:
    return JSONResponse(_visit(request).explored.taxonomy())


def taxonomy_file(request: Request) -> Response:
    explored = _visit(request).explored
    format = _format(request, tuple(explored.arrangement.downloads()))
    explored.catch_up()
    return _download(f"taxonomy.{format}", lambda to: explored.store.taxonomy(**vars(explored.arrangement), output=to))


def decisions(request: Request) -> Response:
    explored = _visit(request).explored
    explored.catch_up()
    return JSONResponse(explored.store.review().to_dicts())


async def decide(request: Request) -> Response:
    """Takes rows of a sheet, and gives all of the store's decisions, with those of other tabs."""
    try:
        sheet = pl.from_dicts(await request.json(), SHEET)
    except (ValueError, TypeError, pl.exceptions.PolarsError):
        raise UsageError(f"Give a list of rows with {', '.join(SHEET)}.") from None
    try:
        with taking_notes():
            recorded = await run_in_threadpool(_visit(request).explored.decide, sheet)
    except InputError as error:  # there is no file or line to name
        raise UsageError(f"Not saved: {error.cause}. {error.cure}.") from None
    return JSONResponse(recorded.to_dicts())


async def stoppable(answer: Callable[[Request, ConfinedSql, str], Response], request: Request) -> Response:
    """The body is a query. It is stopped when the browser gives up on it, as when its tab is closed."""
    visit, query = _visit(request), (await request.body()).decode(errors="replace")
    await run_in_threadpool(visit.explored.catch_up)
    sql = visit.store.confined(space=visit.space, embedding=visit.embedding)
    running = asyncio.create_task(run_in_threadpool(answer, request, sql, query))
    while not running.done():
        await asyncio.wait([running], timeout=0.1)
        if request.app.state.is_closing() or await request.is_disconnected():
            sql.stop()
    return running.result()


def sql_page(request: Request, sql: ConfinedSql, query: str) -> Response:
    visit, start = _visit(request), time.perf_counter()
    page = visit.number("page", 1, 10**12)
    offset = (page - 1) * PAGE_ROWS
    rows = sql.page(query, offset, PAGE_ROWS + 1)
    return _drawn(
        "parts/rows",
        visit=visit,
        columns=[(name, kind.is_numeric()) for name, kind in rows.schema.items()],
        rows=rows.head(PAGE_ROWS).rows(),
        offset=offset,
        page=page,
        has_more=len(rows) > PAGE_ROWS,
        seconds=time.perf_counter() - start,
    )


def sql_file(request: Request, sql: ConfinedSql, query: str) -> Response:
    return _download(f"rows.{_format(request, SAVED_FORMATS)}", partial(sql.save, query))


async def refusal(request: Request, error: Exception) -> Response:
    return PlainTextResponse(str(error), 400)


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
