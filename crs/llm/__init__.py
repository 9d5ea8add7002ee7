"""Language models, reached through the LiteLLM proxy and inside a budget."""
