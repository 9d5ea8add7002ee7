"""The constants that the ASC rules leave open, as settings."""

from typing import Any

from pydantic import ValidationError
from pydantic_settings import BaseSettings

from crs.config import Settings
from crs.errors import BadInput
from crs.scoring.asc import Constants


class _FromEnvironment(BaseSettings, Constants):
    model_config = Settings.model_config | {"env_prefix": "CRS_SCORE_", "allow_inf_nan": False}


def load_constants(**flags: Any) -> Constants:
    """Each is its flag if that is given, else `CRS_SCORE_<NAME>`, else the assumed default."""
    given = {name: value for name, value in flags.items() if value is not None}
    try:
        return _FromEnvironment(**given)
    except ValidationError as error:
        problem = error.errors()[0]
        field = str(problem["loc"][0])
        name = f"--{field}" if field in given else f"CRS_SCORE_{field.upper()}"
        raise BadInput(f"{name}: {problem['msg']}") from None
