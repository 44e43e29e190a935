"""What every page has: the header, the language and the colour scheme."""

import json

from nicegui import ui

from evaldsl.diagnostics import LANGUAGES, Message, Text, translate
from evaldsl.ui.workspace import Workspace

PAGES = {"write": "/", "grade": "/grade"}
LANGUAGE_COOKIE, DARK_COOKIE = "evaldsl-language", "evaldsl-dark"
COOKIE_SECONDS = 365 * 24 * 3600
_OFFLINE_SCRIPT = """<script>addEventListener("DOMContentLoaded", () => {{
    const popup = document.getElementById("popup"), app = document.getElementById("app");
    popup.textContent = {};
    popup.role = "alert";
    let focused = null;
    const follow = () => {{
        const isOffline = popup.ariaHidden === "false";
        if (isOffline === app.inert) return;
        if (isOffline) focused = document.activeElement;
        app.inert = isOffline;
        if (!isOffline) focused?.focus({{preventScroll: true}});
    }};
    new MutationObserver(follow).observe(popup, {{attributes: true}});
}})</script>"""
"""Rewords NiceGUI's notice of a lost connection, takes no input while it shows, and restores the focus."""


class Frame:
    """Adds the header to the page being built, and translates text into that page's language.

    The page's own style sheet is `static/PAGE.css`.
    """

    def __init__(self, workspace: Workspace, page: str) -> None:
        self.workspace = workspace
        request = ui.context.client.request
        self._root: str = request.scope["root_path"]
        preferred = (
            request.cookies.get(LANGUAGE_COOKIE),
            workspace.language,
            request.headers.get("accept-language", "")[:2].lower(),
        )
        self.language = next((each for each in preferred if each and each in LANGUAGES), LANGUAGES[0])
        self.dark = ui.dark_mode({"true": True, "false": False}.get(request.cookies.get(DARK_COOKIE, "")))
        ui.colors(primary="#0b6bb0", negative="#c0392b", positive="#00795a", warning="#a86f00")
        for sheet in ("frame", page):
            ui.add_head_html(f'<link rel="stylesheet" href="{self.url(f"/static/{sheet}.css")}">')
        ui.add_head_html(_OFFLINE_SCRIPT.format(json.dumps(self.text(Message("ui.offline")))))
        ui.query("html").props(f"lang={self.language}")
        self._header(page)

    def text(self, text: Text) -> str:
        return translate(text, self.language)

    def url(self, path: str) -> str:
        """Return a route's address with the token, which `ui.link` and `ui.navigate` add by themselves."""
        return self._root + path

    def _header(self, current: str) -> None:
        with ui.header().classes("bar"):
            ui.label("evaldsl").classes("brand")
            with ui.element("nav"):
                for page, route in PAGES.items():
                    link = ui.link(self.text(Message(f"ui.pages.{page}")), route)
                    link.props("aria-current=page" if page == current else "")
            ui.label(self.workspace.folder.name).classes("folder").tooltip(str(self.workspace.folder))
            for language in LANGUAGES:
                if language != self.language:
                    name = translate(Message("ui.language"), language)
                    button = ui.button(name, color=None).props(f"flat no-caps lang={language}")
                    change = _remember(LANGUAGE_COOKIE, f'"{language}"')
                    button.on("click", js_handler=f"() => {{ {change}; location.reload(); }}")
            switch = ui.button(icon="contrast", color=None).props("flat round")
            switch.props["aria-label"] = switch.props["title"] = self.text(Message("ui.colour_scheme"))
            change = _remember(DARK_COOKIE, "!Quasar.Dark.isActive")
            switch.on(
                "click",
                lambda event: self.dark.set_value(bool(event.args)),
                js_handler=f"() => {{ {change}; emit(!Quasar.Dark.isActive); }}",
            )


def _remember(cookie: str, expression: str) -> str:
    """Return JavaScript that keeps a preference for later visits, whatever their port and token."""
    return f'document.cookie = "{cookie}=" + {expression} + "; path=/; max-age={COOKIE_SECONDS}"'
