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


def configuration():
    config = yaml.safe_load(Path(__file__).with_name("config.yaml").read_text())
    config["model_list"] = list(filter(has_key, config["model_list"]))
    if os.environ.get("LITELLM_KEY", "") in ("", PUBLIC_KEY):
        if config["model_list"]:
            sys.exit(
                "A provider's key is set, so the proxy needs a secret key of its own. "
                "Run this first: export LITELLM_KEY=sk-$(openssl rand -hex 16)"
            )
        # There is nothing to serve, so the stack starts with a proxy that admits nobody.
        config["general_settings"]["master_key"] = f"sk-{secrets.token_hex(16)}"
    return config


if __name__ == "__main__":
    text = yaml.safe_dump(configuration())
    path = Path(tempfile.mkdtemp(), "litellm.yaml")
    path.write_text(text)
    program = Path(sysconfig.get_path("scripts"), "litellm")
    os.execv(program, [program, "--config", path, *sys.argv[1:]])
