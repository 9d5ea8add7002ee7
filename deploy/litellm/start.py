"""Starts the proxy with only the models whose key is set, so that all it lists can answer."""

import os
import sys
import tempfile
from pathlib import Path

import yaml


def has_key(model):
    key = model["litellm_params"].get("api_key", "")
    return not key.startswith("os.environ/") or os.environ.get(key.removeprefix("os.environ/"))


def configuration():
    config = yaml.safe_load(Path(__file__).with_name("config.yaml").read_text())
    return {**config, "model_list": list(filter(has_key, config["model_list"]))}


if __name__ == "__main__":
    path = Path(tempfile.mkdtemp(), "litellm.yaml")
    path.write_text(yaml.safe_dump(configuration()))
    os.execvp("litellm", ["litellm", "--config", str(path), *sys.argv[1:]])
