# Laid over docker-compose.yaml by `make k8s`, for the competition.
# The sizes are written out, so that a laptop's `.env` can never reach the manifests.

x-storage: &storage
  kompose.volume.type: persistentVolumeClaim
  kompose.volume.size: 1Ti
  kompose.volume.storage-class-name: rook-cephfs

x-crs: &crs
  labels: *storage
  volumes:
    - cp_root:/cp_root
    - crs_scratch:/crs_scratch

# The organizers fill these in after the conversion.
x-variables: &variables
  DOCKER_HOST: $${DOCKER_HOST:-tcp://dind:2375}
  AIXCC_LITELLM_HOSTNAME: $${AIXCC_LITELLM_HOSTNAME:-http://litellm}
  AIXCC_API_HOSTNAME: $${AIXCC_API_HOSTNAME:-http://iapi:8080}
  AIXCC_CP_ROOT: $${AIXCC_CP_ROOT:-/cp_root}
  AIXCC_CRS_SCRATCH_SPACE: $${AIXCC_CRS_SCRATCH_SPACE:-/crs_scratch}
  LITELLM_KEY: $${LITELLM_KEY:-sk-1234}
  # Ours, and fixed, so that a laptop's `.env` cannot let another model in.
  CRS_LLM_PROFILE: competition

x-worker: &worker
  <<: *crs
  labels:
    <<: *storage
    kompose.init.containers.name: wait-for-cp-load
    kompose.init.containers.image: curlimages/curl:8.8.0
    kompose.init.containers.command: >-
      ["sh", "-c", "until curl -s -m 5 http://load-cp-images:8080 >/dev/null; do sleep 5; done"]

x-daemon: &daemon
  labels: *storage
  volumes:
    - crs_scratch:/crs_scratch

x-worker-resources: &worker-resources
  reservations: {cpus: "1", memory: 2G}
  limits: {cpus: "4", memory: 4G}

x-daemon-resources: &daemon-resources
  reservations: {cpus: "54", memory: 176G}
  limits: {cpus: "64", memory: 192G}

x-node1: &node1 {constraints: [node.labels.node == node1]}
x-node2: &node2 {constraints: [node.labels.node == node2]}
x-node3: &node3 {constraints: [node.labels.node == node3]}

services:
  dind:
    <<: *daemon
    deploy: {replicas: 1, placement: *node1, resources: *daemon-resources}

  fuzz-node1:
    <<: *worker
    environment: {<<: *variables, CRS_JOBS: "32"}
    deploy: {replicas: 2, placement: *node1, resources: *worker-resources}

  patch-node1:
    <<: *worker
    environment: {<<: *variables, CRS_JOBS: "8"}
    deploy: {replicas: 2, placement: *node1, resources: *worker-resources}

  triage:
    <<: *worker
    environment: {<<: *variables, CRS_JOBS: "8"}
    deploy: {replicas: 2, placement: *node1, resources: *worker-resources}

  dind-node2:
    <<: *daemon
    deploy: {replicas: 1, placement: *node2, resources: *daemon-resources}

  fuzz-node2:
    <<: *worker
    environment: {<<: *variables, CRS_JOBS: "32"}
    deploy: {replicas: 2, placement: *node2, resources: *worker-resources}

  patch-node2:
    <<: *worker
    environment: {<<: *variables, CRS_JOBS: "8"}
    deploy: {replicas: 2, placement: *node2, resources: *worker-resources}

  postgres:
    <<: *crs
    environment: {<<: *variables, POSTGRES_BUFFERS: 4GB}
    deploy:
      replicas: 1
      placement: *node2
      resources:
        reservations: {cpus: "2", memory: 8G}
        limits: {cpus: "8", memory: 16G}

  dind-node3:
    <<: *daemon
    deploy: {replicas: 1, placement: *node3, resources: *daemon-resources}

  fuzz-node3:
    <<: *worker
    environment: {<<: *variables, CRS_JOBS: "32"}
    deploy: {replicas: 2, placement: *node3, resources: *worker-resources}

  patch-node3:
    <<: *worker
    environment: {<<: *variables, CRS_JOBS: "8"}
    deploy: {replicas: 2, placement: *node3, resources: *worker-resources}

  pov:
    <<: *worker
    environment: {<<: *variables, CRS_JOBS: "1"}
    deploy:
      replicas: 2
      placement: *node3
      resources:
        reservations: {cpus: "0.1", memory: 256M}
        limits: {cpus: "1", memory: 1G}

  submit:
    <<: *worker
    environment: {<<: *variables, CRS_JOBS: "1"}
    deploy:
      replicas: 2
      placement: *node3
      resources:
        reservations: {cpus: "0.5", memory: 256M}
        limits: {cpus: "1", memory: 1G}

  report:
    <<: *crs
    environment: *variables
    deploy:
      replicas: 1
      placement: *node3
      resources:
        reservations: {cpus: "0.1", memory: 256M}
        limits: {cpus: "1", memory: 1G}

volumes:
  cp_root: {}
  crs_scratch: {}
