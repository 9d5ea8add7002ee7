"""The page: one HTML file that holds all it needs, the same whether served or stored."""

import base64
import hashlib
import shlex
from functools import cache
from importlib.resources import files

import jinja2
from markupsafe import Markup

from crs.report import code_display
from crs.report.plots import Plot, duration, step_plot
from crs.report.run_view import RunView
from crs.report.wording import counted, tally, visible


def render(view: RunView | None, *, live: bool = False, waiting: str = "") -> str:
    """With no view, the page says what it is `waiting` for."""
    coverage, found = _plots(view) if view else (None, None)
    template = _environment().get_template("page.html")
    return template.render(
        view=view,
        live=live,
        waiting=waiting,
        coverage=coverage,
        found=found,
        policy=policy(live=live),
        style=Markup(_asset("page.css")),
        script=Markup(_asset("page.js")),
    )


def policy(*, live: bool) -> str:
    """The Content Security Policy: the page's own style and script, and nothing from anywhere."""
    style, script = (
        base64.b64encode(hashlib.sha256(_asset(name).encode()).digest()).decode()
        for name in ("page.css", "page.js")
    )
    rules = f"default-src 'none'; style-src 'sha256-{style}'; script-src 'sha256-{script}'"
    return f"{rules}; img-src data:; base-uri 'none'; form-action 'none'" + (
        "; connect-src 'self'" if live else ""
    )


def _plots(view: RunView) -> tuple[Plot | None, Plot]:
    seconds, samples = view.report.seconds, view.timeline.samples
    now = (seconds, sum(stats.coverage for stats in view.report.fuzzing))
    found = [(shown.reported.found_at, count) for count, shown in enumerate(view.findings, 1)]
    return step_plot([*samples, now], seconds) if samples else None, step_plot(found, seconds)


@cache
def _asset(name: str) -> str:
    return (files("crs.report") / "templates" / name).read_text(encoding="utf-8")


def _visible(value: object) -> object:
    """Applied to all that a template prints, before it is escaped."""
    if isinstance(value, str) and not isinstance(value, Markup):
        return visible(value)
    return value


def _data_url(data: bytes) -> Markup:
    return Markup(f"data:application/octet-stream;base64,{base64.b64encode(data).decode()}")


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(_asset),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=_visible,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals["code_display"] = code_display
    environment.filters |= {
        "duration": duration,
        "data_url": _data_url,
        "number": "{:,}".format,
        "counted": counted,
        "quoted": shlex.quote,
        "tally": tally,
        "sentence": lambda text: text[:1].upper() + text[1:],
    }
    return environment
