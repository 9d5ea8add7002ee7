"""The competition's models, which only the `competition` profile uses."""

from crs.llm.messages import LlmJob
from crs.llm.model_spec import ModelSpec

# Where the organizers give two limits, this has the lower. Gemini 1.5's price is unpublished
# there, so it has the highest that Google has listed.
COMPETITION = {
    model.name: model
    for model in (
        ModelSpec("oai-gpt-4o", 400, 300_000, 128_000, 5, 15),
        ModelSpec("oai-gpt-4-turbo", 400, 60_000, 128_000, 10, 30),
        ModelSpec("oai-gpt-4", 200, 20_000, 8_192, 30, 60),
        ModelSpec("oai-gpt-3.5-turbo", 800, 80_000, 16_385, 0.5, 1.5),
        ModelSpec("claude-3.5-sonnet", 1000, 80_000, 200_000, 3, 15),
        ModelSpec("claude-3-sonnet", 1000, 80_000, 200_000, 3, 15),
        ModelSpec("claude-3-opus", 1000, 40_000, 200_000, 15, 75),
        ModelSpec("claude-3-haiku", 1000, 100_000, 200_000, 0.25, 1.25),
        ModelSpec("gemini-1.5-pro", 120, None, 1_000_000, 7, 21),
        ModelSpec("gemini-1.0-pro", 120, None, 32_760, 0.5, 1.5),
        ModelSpec("gemini-pro", 120, None, 32_760, 0.5, 1.5),
        ModelSpec("azure-gpt-4o", 100, 150_000, 128_000, 5, 15),
        ModelSpec("azure-gpt-3.5-turbo", 100, 80_000, 4_097, 0.5, 1.5),
        ModelSpec("azure-gpt-3.5-turbo-16k", None, 1_000, 16_385, 3, 4),
    )
}
DEFAULT_MODELS = {
    LlmJob.TRIAGE: ("claude-3-haiku", "oai-gpt-4o", "claude-3.5-sonnet"),
    LlmJob.POV: ("oai-gpt-4o", "claude-3.5-sonnet", "azure-gpt-4o"),
    LlmJob.PATCH: ("claude-3.5-sonnet", "oai-gpt-4o", "azure-gpt-4o"),
}
