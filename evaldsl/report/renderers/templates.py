"""Loads and renders the Jinja templates. A user's template replaces the built-in one of the same name."""

import base64
import mimetypes
import re
import traceback
from collections.abc import Callable, Mapping
from contextlib import suppress
from importlib.resources import files
from pathlib import Path

from jinja2 import (
    Environment,
    FunctionLoader,
    StrictUndefined,
    Template,
    TemplateNotFound,
    TemplateSyntaxError,
    select_autoescape,
)
from jinja2.sandbox import SandboxedEnvironment

from evaldsl.diagnostics import Location, Message, user_error

BUILT_IN_FOLDER = Path(str(files("evaldsl.templates")))
SUFFIXES = (".html", ".css", ".tex")


class Templates:
    """The built-in templates, overridden by those in `folder`, which run in Jinja's sandbox."""

    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder
        if folder:
            _check_folder(folder)
        # The sandbox is slower, and only a user's templates need it.
        self._environment = (SandboxedEnvironment if folder else Environment)(
            loader=FunctionLoader(self._source),
            undefined=StrictUndefined,
            autoescape=select_autoescape(),
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
        )
        self._environment.globals["embed"] = self._embed
        self._loaded: dict[str, Template] = {}

    def fill(self, name: str, values: Mapping[str, object]) -> str:
        """Render a template. A failure in a user's template becomes an error with its file and line."""
        try:
            return self._template(name).render(values)
        except Exception as failure:
            if (location := self._user_location(failure)) is None:
                raise
            key = "missing" if isinstance(failure, TemplateNotFound) else "broken"
            cause = Message(f"rendering.template_{key}", reason=getattr(failure, "message", failure))
            raise user_error(
                cause, Message("rendering.template_hint", folder=BUILT_IN_FOLDER), location
            ) from None

    def _template(self, name: str) -> Template:
        if name not in self._loaded:
            template = self._environment.get_template(name)
            # Jinja copies the globals for each rendering, which is slow for its default ChainMap.
            template.globals = dict(template.globals)
            self._loaded[name] = template
        return self._loaded[name]

    def _user_file(self, name: str) -> Path | None:
        """Return the file if it exists inside the user's folder."""
        if self.folder and (path := self.folder / name).is_file():
            return path if path.resolve().is_relative_to(self.folder.resolve()) else None
        return None

    def _source(self, name: str) -> tuple[str, str, Callable[[], bool]] | None:
        if path := self._user_file(name):
            from evaldsl.data.io.files import decode

            return decode(path.read_bytes())[0], str(path), lambda: True
        if name not in built_in_names():
            return None
        return (BUILT_IN_FOLDER / name).read_text(encoding="utf-8"), str(BUILT_IN_FOLDER / name), lambda: True

    def _embed(self, name: str) -> str:
        """Return a logo or a font as a `data:` URL, which keeps the page self-contained."""
        if (path := self._user_file(name)) is None:
            raise TemplateNotFound(name)
        kind = mimetypes.guess_type(name)[0] or "application/octet-stream"
        return f"data:{kind};base64,{base64.b64encode(path.read_bytes()).decode()}"

    def _user_location(self, failure: Exception) -> Location | None:
        """Return the line of the user's template that failed, from Jinja's traceback."""
        lines = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(failure.__traceback__)]
        if isinstance(failure, TemplateSyntaxError):
            lines.append((failure.filename or "", failure.lineno))
        locations = (
            Location(file, line) for file, line in reversed(lines) if Path(file).parent == self.folder
        )
        return next(locations, None)


def built_in_names() -> list[str]:
    return sorted(path.name for path in BUILT_IN_FOLDER.iterdir() if path.suffix in SUFFIXES)


def template_files(folder: Path) -> list[Path]:
    """Return the paths in the folder that replace a built-in template, and those that they name."""
    paths = [folder / name for name in built_in_names()]
    for path in paths:  # The list grows, so that what an included template names is found too.
        with suppress(OSError, ValueError):
            text = path.read_text("utf-8", "replace") if path.is_file() else ""
            names = re.findall(r"""(?:include|extends|import|from|embed\()\s*["']([^"']+)""", text)
            paths += {(folder / name).resolve() for name in names} - set(paths)
    return paths


def _check_folder(folder: Path) -> None:
    if not folder.is_dir():
        raise user_error(Message("call.no_templates", folder=str(folder)))
    if not any((folder / name).is_file() for name in built_in_names()):
        hint = Message("rendering.template_names", folder=BUILT_IN_FOLDER)
        raise user_error(Message("rendering.no_templates", folder=folder), hint)
