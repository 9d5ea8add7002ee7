"""What the tests of the client share. As a program, a worker that spends all that it can."""

import json
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path

import pytest

from crs.config import ModelSettings
from crs.llm.client import LlmClient
from crs.llm.messages import LlmJob, Unavailable
from crs.store.database import open_postgres, postgres_url
from crs.store.files import Blobs
from crs.store.records import Store


def ask(models, text="hello", job=LlmJob.POV, subject="commit:abc", **options):
    return models.ask(job, subject, [{"role": "user", "content": text}], **options)


def refusal(models, *args, **options):
    with pytest.raises(Unavailable) as caught:
        ask(models, *args, **options)
    return caught.value


def exchanges(store):
    with store.read() as records:
        return records.llm_calls.where()


def open_store(folder, url):
    if url:
        return Store(open_postgres(postgres_url(url), 4), Blobs(folder / "blobs"))
    return Store.in_folder(folder)


def spend(models, job, name):
    numbers = count()
    while True:
        try:
            ask(models, f"{name} {next(numbers)} " + "é" * 2000, job)
        except Unavailable as why:
            return why.final


if __name__ == "__main__":
    name, folder, url = sys.argv[1:]
    models = LlmClient(ModelSettings(), open_store(Path(folder), url))
    with ThreadPoolExecutor(4) as pool:
        jobs = [LlmJob.TRIAGE, LlmJob.POV, LlmJob.POV, LlmJob.PATCH]
        finals = list(pool.map(lambda n: spend(models, jobs[n], f"{name}{n}"), range(4)))
    print(json.dumps(finals))
