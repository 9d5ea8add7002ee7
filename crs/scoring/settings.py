"""The constants that the ASC rules leave open, as settings."""

from typing import Any

from pydantic_settings import BaseSettings

from crs.config import Settings, load
from crs.scoring.asc import Constants


class _FromEnvironment(BaseSettings, Constants):
    model_config = Settings.model_config | {"env_prefix": "CRS_SCORE_", "allow_inf_nan": False}


def load_constants(**flags: Any) -> Constants:
    """Each is its flag if that is given, else `CRS_SCORE_<NAME>`, else the assumed default."""
    return load(_FromEnvironment, **flags)
