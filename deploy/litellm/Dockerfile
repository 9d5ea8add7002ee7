# The configuration is built in, since no third volume may be mounted.
ARG LITELLM_IMAGE=ghcr.io/berriai/litellm:main-v1.41.2
FROM ${LITELLM_IMAGE}
COPY config.yaml /etc/litellm.yaml
ENV LITELLM_LOCAL_MODEL_COST_MAP=True
ENTRYPOINT ["litellm"]
CMD ["--config", "/etc/litellm.yaml", "--port", "80", "--telemetry", "False"]
