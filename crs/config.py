"""Settings, read from the environment, and the machine's own limits."""

import math
import os
import re
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar, get_args
from urllib.parse import urlsplit

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    PositiveInt,
    SecretStr,
    ValidationError,
    field_validator,
    model_validator,
)
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from crs.domain import SandboxChoice
from crs.errors import BadInput

_UNITS = {"": 1, "s": 1, "m": 60, "h": 3600}


def parse_duration(value: object) -> float:
    """Seconds, from `90`, `90s`, `10m` or `4h`."""
    match = re.fullmatch(r"(\d+(?:\.\d+)?)\s*([smh]?)", str(value).strip().lower())
    if not match or float(match[1]) == 0:
        raise ValueError(f"{value!r} is not a length of time; write it as 90, 90s, 10m or 4h")
    return float(match[1]) * _UNITS[match[2]]


Seconds = Annotated[float, BeforeValidator(parse_duration)]


GeneratorName = Literal["reversal", "template", "model"]
SearchPart = Literal[
    "seeds",
    "words",
    "edits",
    "steering",
    "operands",
    "fields",
    "checksums",
    "encodings",
    "plain",
    "checkpoints",
    "avoidance",
    "patches",
    "reranking",
]


def _parts(value: object) -> object:
    return re.findall(r"[^\s,+]+", value.lower()) if isinstance(value, str) else value


def _names(value: object) -> object:
    if isinstance(value, str):
        return tuple(dict.fromkeys(name.strip() for name in value.split(",") if name.strip()))
    return value


Names = Annotated[tuple[str, ...], NoDecode, BeforeValidator(_names)]
AnyCase = BeforeValidator(lambda value: value.lower() if isinstance(value, str) else value)


class _Variables(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="CRS_", env_ignore_empty=True, frozen=True, populate_by_name=True
    )

    @model_validator(mode="before")
    @classmethod
    def _trimmed(cls, values: dict[str, object]) -> dict[str, object]:
        """A shell that reads a file saved on Windows leaves a CR at the end of each value."""
        trimmed = {k: v.strip() if isinstance(v, str) else v for k, v in values.items()}
        return {name: value for name, value in trimmed.items() if value != ""}


class Settings(_Variables):
    """The settings of every command. Each is the variable `CRS_<NAME>` unless it names another."""

    iapi_url: str | None = Field(None, validation_alias="AIXCC_API_HOSTNAME")
    build_timeout: Seconds = 1800
    tests_timeout: Seconds = 600
    pov_timeout: Seconds = 120
    memory_mb: PositiveInt = 8192
    build_cache_mb: PositiveInt = 8192
    trust_cache: bool = False
    extra_corpus: Path | None = None
    fuzz_slice: Seconds = 20
    minimise_time: Seconds = 6
    verify_fuzz_time: Seconds = 6
    patch_builds: PositiveInt = 40
    patch_makers: Annotated[tuple[GeneratorName, ...], NoDecode, BeforeValidator(_parts)] = (
        get_args(GeneratorName)
    )
    settle_time: Seconds = 5
    image_source: Names = ()
    maven_url: str = ""
    gradle_dir: str = ""
    search_without: Annotated[tuple[SearchPart, ...], NoDecode, BeforeValidator(_parts)] = ()

    @property
    def chosen_tests_timeout(self) -> float | None:
        """The user's own limit. Without one, a suite's limits follow what was measured."""
        return self.tests_timeout if "tests_timeout" in self.model_fields_set else None

    @field_validator("iapi_url")
    @classmethod
    def _has_scheme(cls, url: str | None) -> str | None:
        if url is not None:
            parts = urlsplit(url)
            if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
                raise ValueError(f"{url!r} is not an address like http://127.0.0.1:8080")
        return url


class WorkerSettings(Settings):
    """The settings of `crs worker`, which has variables in the place of flags."""

    database_url: str
    cp_root: Path = Field(Path("/cp_root"), validation_alias="AIXCC_CP_ROOT")
    scratch: Path = Field(Path("/crs_scratch"), validation_alias="AIXCC_CRS_SCRATCH_SPACE")
    time: Seconds = 4 * 3600
    stop_after: PositiveInt | None = None
    jobs: PositiveInt | None = None
    node: str = Field("node", pattern=r"^[\w.-]+$")
    sandbox: Annotated[SandboxChoice, AnyCase] = SandboxChoice.IMAGE
    health_port: int = Field(8090, ge=0, le=65535)
    lease: Seconds = 30
    # Longer than on a laptop, since each new round passes through the queue.
    fuzz_slice: Seconds = 60

    @property
    def cores(self) -> int:
        return self.jobs or allowed_cores()


def _proxy_address(url: str) -> str:
    parts = urlsplit(url)
    plain = not (parts.username or parts.password or parts.query or re.search(r"[^!-~]", url))
    if parts.scheme not in ("http", "https") or not parts.hostname or not plain or parts.port == 0:
        # The text is left out, since it may hold a key.
        raise ValueError("write it like http://127.0.0.1:4000, with any key in LITELLM_KEY")
    return url.rstrip("/")


def _header_safe(key: SecretStr) -> SecretStr:
    text = key.get_secret_value().strip()
    if re.search(r"[^!-~]", text):
        raise ValueError("it has a space or a character that no key has")
    return SecretStr(text)


Dollars = Annotated[float, Field(ge=0, allow_inf_nan=False)]


class ModelSettings(_Variables):
    """The LiteLLM proxy and its models. Without the proxy's address there is no model."""

    llm_url: Annotated[str, AfterValidator(_proxy_address)] | None = Field(
        None, validation_alias="AIXCC_LITELLM_HOSTNAME"
    )
    llm_key: Annotated[SecretStr, AfterValidator(_header_safe)] = Field(
        SecretStr(""), validation_alias="LITELLM_KEY"
    )
    llm_key_file: Path | None = None
    no_llm: bool = False
    llm_profile: Annotated[Literal["open", "competition"], AnyCase] = "open"
    model: Names = ()
    triage_models: Names = ()
    pov_models: Names = ()
    patch_models: Names = ()
    llm_budget: Dollars = 100
    llm_patch_share: float = Field(0.3, ge=0, le=1)
    llm_timeout: Seconds = 600
    llm_retry_wait: Seconds = 5
    llm_max_output: PositiveInt | None = None
    # For a model that the proxy does not describe.
    llm_input_price: Dollars | None = None
    llm_output_price: Dollars | None = None
    llm_context: PositiveInt | None = None
    llm_rpm: PositiveInt | None = None
    llm_tpm: PositiveInt | None = None
    pov_turns: PositiveInt = 14
    pov_suspects: PositiveInt | None = None
    patch_turns: PositiveInt = 12
    llm_jobs: PositiveInt = 4

    @property
    def enabled(self) -> bool:
        return self.llm_url is not None and not self.no_llm


S = TypeVar("S", bound=BaseSettings)


def load_settings() -> Settings:
    return load(Settings)


def load(settings_type: type[S], **flags: Any) -> S:
    """Each field is its flag if that is given, else its variable, else the default."""
    given = {name: value for name, value in flags.items() if value is not None}
    try:
        return settings_type(**given)
    except ValidationError as error:
        problem = error.errors()[0]
        field = str(problem["loc"][0])
        prefix = "" if field.isupper() else settings_type.model_config["env_prefix"]
        name = f"--{field}" if field in given else prefix + field.upper()
        if problem["type"] == "missing":
            raise BadInput(f"{name} is not set") from None
        raise BadInput(f"{name}: {problem['msg'].removeprefix('Value error, ')}") from None


def allowed_cores(cgroup: Path = Path("/sys/fs/cgroup")) -> int:
    """The cores this process may use. A container sees all of the host's, but has a quota."""
    cores = len(os.sched_getaffinity(0))
    for files in (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]):
        try:
            quota, period = map(int, " ".join((cgroup / f).read_text() for f in files).split())
        except (OSError, ValueError):
            continue
        if quota > 0:
            cores = min(cores, math.ceil(quota / period))
    return cores
