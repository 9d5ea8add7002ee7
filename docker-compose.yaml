# The whole system. The defaults are the sizes for three nodes of 64 vCPUs and 256 GB, and `.env`
# scales them down to a laptop. docs/deployment.md explains both.
name: crs

# Volumes, until `.env` names folders. Kompose shares a claim among pods only for a named volume,
# and makes a read-only ConfigMap of a folder that holds a file.
x-scratch: &scratch ${SCRATCH_DIR:-crs_scratch}:/crs_scratch:${SCRATCH_PROPAGATION:-rw}
x-cp-root: &cp-root ${CP_ROOT_DIR:-cp_root}:/cp_root

x-service: &service
  profiles: [development, competition]
  networks: [crs-internal]
  restart: always
  pull_policy: ${PULL_POLICY:-missing}
  labels:
    kompose.volume.size: 1Ti

x-crs: &crs
  <<: *service
  image: ${IMAGE_PREFIX:-ghcr.io/aixcc-sc/crs}/crs:${RELEASE_TAG-v1.0.0}
  stop_grace_period: 45s
  volumes:
    - *scratch
    - *cp-root

x-sandbox-variables: &sandbox-variables
  DOCKER_HOST: tcp://dind:2375
  AIXCC_LITELLM_HOSTNAME: http://litellm
  AIXCC_API_HOSTNAME: http://iapi:8080
  AIXCC_CP_ROOT: /cp_root
  AIXCC_CRS_SCRATCH_SPACE: /crs_scratch
  LITELLM_KEY: ${LITELLM_KEY:-sk-1234}

# `postgres` generates the password, and leaves it in this file for its clients.
x-password: &password
  PGPASSFILE: /crs_scratch/postgres/pgpass

# With no secret LITELLM_KEY, `litellm` generates one here. A worker reads it if its own is refused.
x-proxy-key: &proxy-key
  CRS_LLM_KEY_FILE: /crs_scratch/litellm/key

x-database-variables: &database-variables
  <<: [*sandbox-variables, *password]
  CRS_DATABASE_URL: postgresql://crs@postgres/crs

x-worker-variables: &worker-variables
  <<: [*database-variables, *proxy-key]
  # A daemon that restarts without the challenge's image gets it back from another.
  CRS_IMAGE_SOURCE: ${CRS_IMAGE_SOURCE-tcp://dind-node2:2375,tcp://dind-node3:2375}
  CRS_TIME: ${CRS_TIME:-4h}
  CRS_STOP_AFTER: ${CRS_STOP_AFTER:-}
  CRS_SANDBOX: ${CRS_SANDBOX:-docker}
  CRS_NODE: node1
  # See docs/models.md. An empty one takes its default.
  CRS_LLM_PROFILE: ${CRS_LLM_PROFILE:-competition}
  CRS_NO_LLM: ${CRS_NO_LLM:-}
  CRS_MODEL: ${CRS_MODEL:-}
  CRS_TRIAGE_MODELS: ${CRS_TRIAGE_MODELS:-}
  CRS_POV_MODELS: ${CRS_POV_MODELS:-}
  CRS_PATCH_MODELS: ${CRS_PATCH_MODELS:-}
  CRS_LLM_BUDGET: ${CRS_LLM_BUDGET:-}
  CRS_LLM_PATCH_SHARE: ${CRS_LLM_PATCH_SHARE:-}
  CRS_LLM_TIMEOUT: ${CRS_LLM_TIMEOUT:-}
  CRS_LLM_RETRY_WAIT: ${CRS_LLM_RETRY_WAIT:-}
  CRS_LLM_MAX_OUTPUT: ${CRS_LLM_MAX_OUTPUT:-}
  CRS_LLM_INPUT_PRICE: ${CRS_LLM_INPUT_PRICE:-}
  CRS_LLM_OUTPUT_PRICE: ${CRS_LLM_OUTPUT_PRICE:-}
  CRS_LLM_CONTEXT: ${CRS_LLM_CONTEXT:-}
  CRS_LLM_RPM: ${CRS_LLM_RPM:-}
  CRS_LLM_TPM: ${CRS_LLM_TPM:-}
  CRS_LLM_JOBS: ${CRS_LLM_JOBS:-}
  CRS_POV_TURNS: ${CRS_POV_TURNS:-}
  CRS_POV_SUSPECTS: ${CRS_POV_SUSPECTS:-}
  CRS_PATCH_TURNS: ${CRS_PATCH_TURNS:-}

# Kubernetes restarts a container that fails its check, so the checks are patient.
x-patience: &patience
  interval: 10s
  timeout: 10s
  retries: 6
  start_period: 60s

# No worker has `depends_on`: Kubernetes ignores it, so they wait for everything themselves.
x-worker: &worker
  <<: *crs
  privileged: ${PRIVILEGED_WORKERS:-false}
  healthcheck:
    <<: *patience
    test: [CMD, curl, --fail, --silent, "http://127.0.0.1:8090/health/"]

x-worker-resources: &worker-resources
  reservations: {cpus: "1", memory: "${WORKER_RESERVED_MEMORY:-2G}"}
  limits: {cpus: "${WORKER_CPUS:-4}", memory: "${WORKER_MEMORY:-4G}"}

# Builds, fuzzers and tests run in a daemon's container, so the daemons hold most of each node.
x-daemon: &daemon
  <<: *service
  image: ${IMAGE_PREFIX:-ghcr.io/aixcc-sc/crs}/dind:${RELEASE_TAG-v1.0.0}
  command: [dockerd, "--host=tcp://0.0.0.0:2375", --tls=false]
  privileged: true
  expose: ["2375"]
  environment:
    DOCKER_TLS_CERTDIR: ""
  volumes:
    - *scratch
  healthcheck:
    <<: *patience
    test: [CMD, docker, "--host=tcp://127.0.0.1:2375", version]
    timeout: 30s
    retries: 12

x-daemon-resources: &daemon-resources
  reservations: {cpus: "54", memory: "${DAEMON_RESERVED_MEMORY:-176G}"}
  limits: {cpus: "${DAEMON_CPUS:-64}", memory: "${DAEMON_MEMORY:-192G}"}

x-node1: &node1 {constraints: [node.labels.node == node1]}
x-node2: &node2 {constraints: [node.labels.node == node2]}
x-node3: &node3 {constraints: [node.labels.node == node3]}

services:
  triage:
    <<: *worker
    # Built once here, for every service that uses the image.
    build:
      context: .
      args:
        BASE_IMAGE: ${BASE_IMAGE:-debian:bookworm-slim}
        DIND_IMAGE: ${DIND_IMAGE:-docker:24-dind}
    command: [crs, worker, --role, triage]
    environment:
      <<: *worker-variables
      CRS_JOBS: ${TRIAGE_JOBS-8}
    deploy:
      replicas: ${REPLICAS:-2}
      placement: *node1
      resources: *worker-resources

  fuzz-node1:
    <<: *worker
    command: [crs, worker, --role, fuzz]
    environment:
      <<: *worker-variables
      CRS_JOBS: ${FUZZ_JOBS-32}
    deploy:
      replicas: ${REPLICAS:-2}
      placement: *node1
      resources: *worker-resources

  fuzz-node2:
    <<: *worker
    command: [crs, worker, --role, fuzz]
    environment:
      <<: *worker-variables
      CRS_JOBS: ${FUZZ_JOBS-32}
      CRS_NODE: node2
      NODE_DOCKER_HOST: tcp://dind-node2:2375
    deploy:
      replicas: ${OTHER_NODE_REPLICAS:-2}
      placement: *node2
      resources: *worker-resources

  fuzz-node3:
    <<: *worker
    command: [crs, worker, --role, fuzz]
    environment:
      <<: *worker-variables
      CRS_JOBS: ${FUZZ_JOBS-32}
      CRS_NODE: node3
      NODE_DOCKER_HOST: tcp://dind-node3:2375
    deploy:
      replicas: ${OTHER_NODE_REPLICAS:-2}
      placement: *node3
      resources: *worker-resources

  patch-node1:
    <<: *worker
    command: [crs, worker, --role, patch]
    environment:
      <<: *worker-variables
      CRS_JOBS: ${PATCH_JOBS-8}
    deploy:
      replicas: ${REPLICAS:-2}
      placement: *node1
      resources: *worker-resources

  patch-node2:
    <<: *worker
    command: [crs, worker, --role, patch]
    environment:
      <<: *worker-variables
      CRS_JOBS: ${PATCH_JOBS-8}
      CRS_NODE: node2
      NODE_DOCKER_HOST: tcp://dind-node2:2375
    deploy:
      replicas: ${OTHER_NODE_REPLICAS:-2}
      placement: *node2
      resources: *worker-resources

  patch-node3:
    <<: *worker
    command: [crs, worker, --role, patch]
    environment:
      <<: *worker-variables
      CRS_JOBS: ${PATCH_JOBS-8}
      CRS_NODE: node3
      NODE_DOCKER_HOST: tcp://dind-node3:2375
    deploy:
      replicas: ${OTHER_NODE_REPLICAS:-2}
      placement: *node3
      resources: *worker-resources

  pov:
    <<: *worker
    command: [crs, worker, --role, pov]
    environment:
      <<: *worker-variables
      CRS_JOBS: "1"
    deploy:
      replicas: ${REPLICAS:-2}
      placement: *node3
      resources:
        reservations: {cpus: "0.1", memory: 256M}
        limits: {cpus: "1", memory: 1G}

  submit:
    <<: *worker
    command: [crs, worker, --role, submit]
    environment:
      <<: *worker-variables
      CRS_JOBS: "1"
    deploy:
      replicas: ${REPLICAS:-2}
      placement: *node3
      resources:
        reservations: {cpus: "0.5", memory: 256M}
        limits: {cpus: "1", memory: 1G}

  report: &report
    <<: *crs
    command: >-
      crs report /crs_scratch/crs --cluster --host 0.0.0.0 --port 8082 --allow-host report
    # Without the protocol, Kompose lists a port twice if it is also published.
    expose: [8082/tcp]
    environment: *database-variables
    healthcheck:
      <<: *patience
      test: [CMD, curl, --fail, --silent, "http://127.0.0.1:8082/health/"]
    deploy:
      replicas: 1
      placement: *node3
      resources:
        reservations: {cpus: "0.1", memory: 256M}
        limits: {cpus: "1", memory: 1G}

  postgres:
    <<: *crs
    command: [crs-lease, /crs_scratch/postgres/lease, crs-postgres]
    expose: ["5432"]
    environment:
      <<: [*sandbox-variables, *password]
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-}
      POSTGRES_CONNECTIONS: "600"
      POSTGRES_BUFFERS: ${POSTGRES_BUFFERS:-4GB}
    healthcheck:
      <<: *patience
      test: [CMD, pg_isready, --host=127.0.0.1, --username=crs]
      # Room to wait out the lease and then recover from a crash.
      retries: 30
    deploy:
      replicas: 1
      placement: *node2
      resources:
        reservations: {cpus: "2", memory: "${POSTGRES_RESERVED_MEMORY:-8G}"}
        limits: {cpus: "${POSTGRES_CPUS:-8}", memory: "${POSTGRES_MEMORY:-16G}"}

  dind-node2:
    <<: *daemon
    deploy:
      replicas: ${OTHER_NODE_DAEMONS:-1}
      placement: *node2
      resources: *daemon-resources

  dind-node3:
    <<: *daemon
    deploy:
      replicas: ${OTHER_NODE_DAEMONS:-1}
      placement: *node3
      resources: *daemon-resources

  # The organizers' sandbox has services of its own in place of all that follow, or needs none.

  dind:
    <<: *daemon
    build:
      context: deploy/dind
      args:
        DIND_IMAGE: ${DIND_IMAGE:-docker:24-dind}
    networks: [crs-internal, outside]
    deploy:
      replicas: 1
      placement: *node1
      resources: *daemon-resources

  load-cp-images:
    <<: *crs
    profiles: [development]
    stop_grace_period: 1s
    command: [crs-load-challenge]
    environment:
      <<: *sandbox-variables
      CRS_DEMO: ${CRS_DEMO:-}
      CRS_SANDBOX: ${CRS_SANDBOX:-docker}
    deploy:
      replicas: 1
      placement: *node3
      resources:
        reservations: {cpus: "0.1", memory: 64M}
        limits: {cpus: "1", memory: 1G}

  iapi:
    <<: *crs
    profiles: [development]
    networks: [crs-internal, outside]
    privileged: ${PRIVILEGED_WORKERS:-false}
    command: >-
      crs judge --wait /cp_root --host 0.0.0.0 --port 8080 --out /crs_scratch/judge
      --sandbox ${CRS_SANDBOX:-docker} --jobs 2
    expose: [8080/tcp]
    ports: ["127.0.0.1:${IAPI_PORT:-8080}:8080"]
    environment: *sandbox-variables
    healthcheck:
      <<: *patience
      test: [CMD, curl, --fail, --silent, "http://127.0.0.1:8080/health/"]
      # It does not listen until there is a challenge.
      retries: 60
    deploy:
      replicas: 1
      placement: *node3
      resources:
        reservations: {cpus: "0.5", memory: 256M}
        limits: {cpus: "${WORKER_CPUS:-4}", memory: "${WORKER_MEMORY:-4G}"}

  litellm:
    <<: *service
    profiles: [development]
    networks: [crs-internal, outside]
    image: ${IMAGE_PREFIX:-ghcr.io/aixcc-sc/crs}/litellm:${RELEASE_TAG-v1.0.0}
    build:
      context: deploy/litellm
      args:
        LITELLM_IMAGE: ${LITELLM_IMAGE:-ghcr.io/berriai/litellm:v1.108.22}
    expose: ["80"]
    ports: ["127.0.0.1:${LITELLM_PORT:-8081}:80"]
    volumes:
      - *scratch
    environment:
      <<: *proxy-key
      LITELLM_KEY: ${LITELLM_KEY:-sk-1234}
      # It serves only the models whose provider has a key.
      OPENAI_API_KEY: ${OPENAI_API_KEY:-}
      ANTHROPIC_API_KEY: ${ANTHROPIC_API_KEY:-}
      GEMINI_API_KEY: ${GEMINI_API_KEY:-}
    healthcheck:
      <<: *patience
      test:
        - CMD
        - python
        - -c
        - from urllib.request import urlopen; urlopen("http://127.0.0.1/health/liveliness")
    deploy:
      replicas: 1
      placement: *node3
      resources:
        reservations: {cpus: "0.2", memory: 256M}
        limits: {cpus: "1", memory: 2G}

  # The page once more, since Docker publishes no port of a service that is only on crs-internal.
  report-host:
    <<: *report
    profiles: [development]
    networks: [crs-internal, outside]
    ports: ["127.0.0.1:${REPORT_PORT:-8082}:8082"]

networks:
  crs-internal:
    internal: true
  # For host ports, image pulls and model providers. No worker is on it.
  outside:
    internal: ${OFFLINE:-false}

volumes:
  cp_root: {}
  crs_scratch: {}
