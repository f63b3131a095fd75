"""What a file's name says of its format."""

from pathlib import Path

from udlite.errors import InputError, UsageError
from udlite.files import PathLike
from udlite.formats.compression import uncompressed_name

_EXTENSIONS = {
    "text": "txt text",
    "lines": "lines",
    "conllu": "conllu conll conllup",
    "horizontal": "horizontal",
    "vertical": "vertical",
    "jsonl": "jsonl json ndjson",
    "csv": "csv",
    "tsv": "tsv tab",
    "parquet": "parquet",
    "xlsx": "xlsx",
    "vrt": "vrt vert",
    "epe": "epe",
    "matxin": "matxin",
    "tree": "tree",
    "html": "html htm xhtml",
    "xml": "xml tei",
    "markdown": "md markdown",
    "srt": "srt",
    "vtt": "vtt",
    "svg": "svg",
    "brackets": "brackets mrg ptb psd",
    "tiger": "tiger",
}
_FORMATS = {f".{end}": format for format, ends in _EXTENSIONS.items() for end in ends.split()}
BINARY_FORMATS = "parquet", "xlsx"

_PICTURES = "avif bmp eps gif ico jpeg jpg png ps svgz tif tiff webp"
_RECORDINGS = "aac avi flac m4a m4v mkv mov mp3 mp4 ogg opus wav webm"
# What comes with the texts in a saved site or an unpacked book.
_ASSETS = f"{_PICTURES} {_RECORDINGS} svg css js mjs map eot otf ttf woff woff2".split()
# What udlite neither reads nor writes, by what to do with such an input.
_BINARY_KINDS = {
    "it is an archive, so unpack it first": "7z rar tar tbz tbz2 tgz txz tzst zip",
    "decompress it first": "br lz lz4 lzma lzo sz z zstd",
    "save it as CSV or text": "arrow avro db doc docx dta epub feather h5 numbers ods odt orc "
    "pages pdf pickle pkl ppt pptx rds rtf sav spacy sqlite xls xlsb xlsm",
    "it is a picture": _PICTURES,
    "it is a model, so name it with -m": "udlite",
}
_BINARY = {f".{end}": advice for advice, ends in _BINARY_KINDS.items() for end in ends.split()}
_WRITTEN_ONLY = {".svg": "it is a picture"}
# Formats that --to may suit, but that CoNLL-U, the default, does not.
_OTHER_TEXT = ".dot .markdown .md .rst .srt .tei .tex .vtt .xhtml .xml .yaml .yml".split()


def _extension(path: PathLike) -> str:
    return Path(uncompressed_name(path)).suffix.lower()


def format_of(path: PathLike) -> str | None:
    """The format that a file's extension names, looking past any compression."""
    return _FORMATS.get(_extension(path))


def is_asset(path: PathLike) -> bool:
    return _extension(path)[1:] in _ASSETS


def extension_of(format: str) -> str:
    return f".{_EXTENSIONS[format].split()[0]}"


def base_name(path: PathLike) -> str:
    """`news` for `corpus/news.txt.gz`."""
    return Path(uncompressed_name(path)).stem


def check_input_name(path: PathLike) -> None:
    extension = _extension(path)
    if advice := (_BINARY | _WRITTEN_ONLY).get(extension):
        raise InputError(f"{path}: udlite reads no {extension} files; {advice}")


def check_output_name(path: PathLike, format: str | None = None) -> None:
    """Refuse a name that promises what udlite cannot write, or what `format` is not."""
    extension = _extension(path)
    if format and format_of(path) in BINARY_FORMATS and format != format_of(path):
        raise UsageError(f"{path} would hold {format}; choose another name")
    if extension in _BINARY or (not format and extension in _OTHER_TEXT):
        advice = "choose another name" + ", or a format with --to" * (extension in _OTHER_TEXT)
        raise UsageError(f"{path}: udlite writes no {extension} files here; {advice}")


def check_model_name(path: PathLike) -> None:
    """Refuse to give a model the name of a text, a treebank or a compressed file."""
    if format_of(path) or uncompressed_name(path) != Path(path).name:
        raise UsageError(f"{path} is no name for a model; end it with .udlite")
