# Laid over docker-compose.yaml by `make k8s`, for a cluster of your own.
# The sizes are written out, so that a laptop's `.env` can never reach the manifests.

x-storage: &storage
  kompose.volume.type: persistentVolumeClaim
  kompose.volume.size: 1Ti
  kompose.volume.storage-class-name: ${STORAGE_CLASS:-rook-cephfs}

x-crs: &crs
  labels: *storage
  volumes:
    - cp_root:/cp_root
    - crs_scratch:/crs_scratch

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
    <<: *crs
    environment: {CRS_JOBS: "32"}
    deploy: {replicas: 2, placement: *node1, resources: *worker-resources}

  patch-node1:
    <<: *crs
    environment: {CRS_JOBS: "8"}
    deploy: {replicas: 2, placement: *node1, resources: *worker-resources}

  triage:
    <<: *crs
    environment: {CRS_JOBS: "8"}
    deploy: {replicas: 2, placement: *node1, resources: *worker-resources}

  dind-node2:
    <<: *daemon
    deploy: {replicas: 1, placement: *node2, resources: *daemon-resources}

  fuzz-node2:
    <<: *crs
    environment: {CRS_JOBS: "32"}
    deploy: {replicas: 2, placement: *node2, resources: *worker-resources}

  patch-node2:
    <<: *crs
    environment: {CRS_JOBS: "8"}
    deploy: {replicas: 2, placement: *node2, resources: *worker-resources}

  postgres:
    <<: *crs
    environment: {POSTGRES_BUFFERS: 4GB}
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
    <<: *crs
    environment: {CRS_JOBS: "32"}
    deploy: {replicas: 2, placement: *node3, resources: *worker-resources}

  patch-node3:
    <<: *crs
    environment: {CRS_JOBS: "8"}
    deploy: {replicas: 2, placement: *node3, resources: *worker-resources}

  pov:
    <<: *crs
    environment: {CRS_JOBS: "1"}
    deploy:
      replicas: 2
      placement: *node3
      resources:
        reservations: {cpus: "0.1", memory: 256M}
        limits: {cpus: "1", memory: 1G}

  submit:
    <<: *crs
    environment: {CRS_JOBS: "1"}
    deploy:
      replicas: 2
      placement: *node3
      resources:
        reservations: {cpus: "0.5", memory: 256M}
        limits: {cpus: "1", memory: 1G}

  report:
    <<: *crs
    deploy:
      replicas: 1
      placement: *node3
      resources:
        reservations: {cpus: "0.1", memory: 256M}
        limits: {cpus: "1", memory: 1G}

  load-cp-images:
    <<: *crs
    deploy:
      replicas: 1
      placement: *node3
      resources:
        reservations: {cpus: "0.1", memory: 64M}
        limits: {cpus: "1", memory: 1G}

  iapi:
    <<: *crs
    ports: !reset []
    deploy:
      replicas: 1
      placement: *node3
      resources:
        reservations: {cpus: "0.5", memory: 256M}
        limits: {cpus: "4", memory: 4G}

  litellm:
    labels: *storage
    volumes:
      - crs_scratch:/crs_scratch
    # Kompose would serve it on the host's port, and not on 80.
    ports: !reset []
    deploy:
      replicas: 1
      placement: *node3
      resources:
        reservations: {cpus: "0.2", memory: 256M}
        limits: {cpus: "1", memory: 2G}

  report-host:
    <<: *crs
    ports: !reset []
    deploy:
      replicas: 1
      placement: *node3
      resources:
        reservations: {cpus: "0.1", memory: 256M}
        limits: {cpus: "1", memory: 1G}

volumes:
  cp_root: {}
  crs_scratch: {}
