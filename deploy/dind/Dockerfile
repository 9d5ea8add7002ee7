# The stock daemon under our name, since the competition pulls from one registry only.
ARG DIND_IMAGE=docker:24-dind
FROM ${DIND_IMAGE}
