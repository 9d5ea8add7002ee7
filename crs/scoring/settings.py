"""The constants that the ASC rules leave open, as settings."""

from pydantic import ValidationError
from pydantic_settings import BaseSettings

from crs.config import Settings
from crs.errors import BadInput
from crs.scoring.asc import Constants


class _Variables(BaseSettings):
    """Text only: `Constants` has the defaults and the bounds."""

    model_config = Settings.model_config

    score_alpha: str | None = None
    score_beta: str | None = None
    score_delta: str | None = None
    score_mu: str | None = None
    score_classes: str | None = None


def load_constants(**flags: float | None) -> Constants:
    """Each is its flag if that is given, else `CRS_SCORE_<NAME>`, else the assumed default."""
    variables = _Variables().model_dump(exclude_none=True)
    given = {name: value for name, value in flags.items() if value is not None}
    values = {name.removeprefix("score_"): value for name, value in variables.items()}
    try:
        return Constants.model_validate(values | given)
    except ValidationError as error:
        problem = error.errors()[0]
        field = str(problem["loc"][0])
        name = f"--{field}" if field in given else f"CRS_SCORE_{field.upper()}"
        raise BadInput(f"{name}: {problem['msg']}") from None
