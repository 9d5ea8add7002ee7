# The configuration is built in, since no third volume may be mounted.
ARG LITELLM_IMAGE=ghcr.io/berriai/litellm:main-v1.41.2
FROM ${LITELLM_IMAGE}
COPY config.yaml start.py /etc/crs/
ENV LITELLM_LOCAL_MODEL_COST_MAP=True
ENTRYPOINT ["python", "/etc/crs/start.py"]
CMD ["--port", "80", "--telemetry", "False"]
