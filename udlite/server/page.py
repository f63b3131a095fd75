"""The front page, and the answers that only it asks for."""

from html import escape
from importlib.resources import files

from starlette.responses import JSONResponse, Response

from udlite.catalog import CODES
from udlite.document.batch import Passage
from udlite.document.cells import Cells
from udlite.document.pictures import trees
from udlite.document.reader import read_conllu
from udlite.document.table import Table, join_tables
from udlite.document.writer import write_conllu
from udlite.drawing.page import STYLE, draw_figure
from udlite.formats.guessing import is_conllu
from udlite.pipeline.options import Options
from udlite.server.answers import Watch, data_of
from udlite.server.forms import Fields
from udlite.server.models import Models, ServedModel

DRAWN_WORDS = (
    3_000  # the page draws the sentences that start within this many, and end within twice
)
# The page may run its own script and call its own server, and nothing else.
POLICY = (
    "default-src 'none'; script-src 'self'; connect-src 'self'; img-src data:; "
    "style-src 'self' 'unsafe-inline'; base-uri 'none'"
)
_LANGUAGES = {code: name.title() for name, code in CODES.items()}


def page_files(models: Models) -> dict[str, Response]:
    def read(name: str) -> str:
        return files("udlite.server").joinpath(name).read_text("utf-8")

    options = (
        f'<option value="{escape(model.name)}"{" selected" * (model is models.find(""))}>'
        f"{escape(_title(model))}</option>"
        for model in sorted(models, key=lambda model: _title(model).casefold())
    )
    page = read("index.html").replace("<!-- models -->", "".join(options))
    return {
        "/": Response(page, 200, {"Content-Security-Policy": POLICY}, "text/html"),
        "/page.css": Response(STYLE + read("page.css"), media_type="text/css"),
        "/page.js": Response(read("page.js"), media_type="text/javascript"),
    }


def _title(model: ServedModel) -> str:
    """`German` for the model `de`, and `German (mine)` for another of that language."""
    code = model.card.get("language")
    if code not in _LANGUAGES:
        return model.name
    return _LANGUAGES[code] + ("" if model.name == code else f" ({model.name})")


def view(model: ServedModel, fields: Fields, watch: Watch) -> Response:
    """The text through all of the model's stages, with its first trees. Given trees are kept."""
    text = data_of(fields)
    given = read_conllu(text, "the CoNLL-U") if is_conllu(text) else Passage(text)
    if isinstance(given, Table) and (given.head >= 0).any():
        table, licence = given, None
    else:
        batches = watch(model.nlp.stream([given], Options(model.nlp.stages[-1])))
        table, licence = join_tables([batch.table for batch in batches]), model.licence
    starts, ends = table.bounds[:-1], table.bounds[1:]
    drawn = table.select(((starts < DRAWN_WORDS) & (ends <= 2 * DRAWN_WORDS)).nonzero()[0])
    return JSONResponse(
        {
            "conllu": write_conllu(table).decode(),
            "figures": list(map(draw_figure, trees(Cells(drawn)))),
            "sentences": table.n_sentences,
            "words": table.n_words,
            "licence": licence,
        }
    )
