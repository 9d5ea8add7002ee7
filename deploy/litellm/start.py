"""Starts the proxy with only the providers whose key is set. Its arguments are LiteLLM's."""

import os
import secrets
import sys
import sysconfig
import tempfile
from pathlib import Path

import yaml

# The competition's default. LiteLLM does not start with it, since anyone could spend with it.
PUBLIC_KEY = "sk-1234"


def has_key(model):
    key = model["litellm_params"].get("api_key", "")
    return not key.startswith("os.environ/") or os.environ.get(key.removeprefix("os.environ/"))


def generated_key(path):
    """It is kept, so that the workers' copy still holds after the proxy restarts."""
    if not (path.exists() and path.read_text().strip()):
        path.parent.mkdir(parents=True, exist_ok=True)
        # Only its owner can read a temporary file, and a kill leaves no half of a key.
        with tempfile.NamedTemporaryFile("w", dir=path.parent, delete=False) as draft:
            print(new_key(), file=draft)
        Path(draft.name).replace(path)
    return path.read_text().strip()


def new_key():
    return f"sk-{secrets.token_hex(16)}"


def master_key(*, serves):
    """For a proxy that was given no secret one."""
    if path := os.environ.get("CRS_LLM_KEY_FILE"):
        try:
            return generated_key(Path(path))
        except OSError as error:
            sys.exit(f"Cannot keep the proxy's key in {path}: {error.strerror}. Set LITELLM_KEY.")
    if serves:
        sys.exit(
            "A provider's key is set, so the proxy needs a secret key of its own. "
            "Name a file for it in CRS_LLM_KEY_FILE, or run this first: "
            "export LITELLM_KEY=sk-$(openssl rand -hex 16)"
        )
    # There is nothing to serve, so the proxy admits nobody.
    return new_key()


def configuration():
    config = yaml.safe_load(Path(__file__).with_name("config.yaml").read_text())
    config["model_list"] = list(filter(has_key, config["model_list"]))
    if os.environ.get("LITELLM_KEY", "") in ("", PUBLIC_KEY):
        config["general_settings"]["master_key"] = master_key(serves=bool(config["model_list"]))
    return config


if __name__ == "__main__":
    text = yaml.safe_dump(configuration())
    path = Path(tempfile.mkdtemp(), "litellm.yaml")
    path.write_text(text)
    program = Path(sysconfig.get_path("scripts"), "litellm")
    os.execv(program, [program, "--config", path, *sys.argv[1:]])
