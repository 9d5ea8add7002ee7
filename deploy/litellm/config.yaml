# Every model of each provider. A provider with no key is left out.
model_list:
  - model_name: anthropic/*
    litellm_params:
      model: anthropic/*
      api_key: os.environ/ANTHROPIC_API_KEY
  - model_name: openai/*
    litellm_params:
      model: openai/*
      api_key: os.environ/OPENAI_API_KEY
  - model_name: gemini/*
    litellm_params:
      model: gemini/*
      api_key: os.environ/GEMINI_API_KEY

litellm_settings:
  # List what the provider offers this key today, and not every model that LiteLLM has heard of.
  check_provider_endpoint: true
  drop_params: true
  request_timeout: 700

# crs retries and falls back by itself. A cooldown would hide the provider's error from it.
router_settings:
  num_retries: 0
  disable_cooldowns: true

general_settings:
  master_key: os.environ/LITELLM_KEY
