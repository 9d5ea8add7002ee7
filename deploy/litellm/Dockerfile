# The configuration is built in, since no third volume may be mounted.
ARG LITELLM_IMAGE=ghcr.io/berriai/litellm:v1.108.22
FROM ${LITELLM_IMAGE}
COPY config.yaml start.py /etc/crs/
ENTRYPOINT ["python", "/etc/crs/start.py"]
CMD ["--port", "80"]
