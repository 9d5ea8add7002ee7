# The services: see docs/deployment.md.
export COMPOSE ?= docker compose
export KOMPOSE ?= .tools/bin/kompose
KOMPOSE_VERSION := v1.33.0
VALIDATOR := .tools/kubernetes/bin/kubernetes-validate
export CLUSTER_TOOLS ?= .tools/cluster

.PHONY: up-demo reset dry-run images-save images-load k8s test-cluster sandbox-repository

up-demo:
	CRS_DEMO=1 CRS_STOP_AFTER=2 $(COMPOSE) up --build

# Scratch holds the run, with its deadline. Containers made its files, so a container removes them.
reset:
	$(COMPOSE) down --volumes
	$(COMPOSE) run --rm postgres find /crs_scratch -mindepth 1 ! -path /crs_scratch/.gitignore -delete
	$(COMPOSE) down --volumes

dry-run:
	@deploy/dry-run.sh

IMAGES ?= build/crs-images.tar.gz
images-save:
	$(COMPOSE) build
	@mkdir -p $(dir $(IMAGES))
	bash -o pipefail -c 'docker save $$($(COMPOSE) config --images | sort -u) | gzip -1 >$(IMAGES)'

images-load:
	docker load --input $(IMAGES)

MANIFESTS := build/k8s/development.yaml build/k8s/competition.yaml
# The variables on make's command line. The shell's others stay out of the manifests.
ASKED = $(foreach name,$(.VARIABLES),$(if $(findstring command line,$(origin $(name))),$(name)))

k8s: $(MANIFESTS) $(VALIDATOR)
	for file in $(MANIFESTS); do $(VALIDATOR) --strict $$file || exit; done
	$(BIN)/pytest -m slow tests/deploy/test_kompose.py tests/deploy/test_network_policies.py

# A real Compose reads the files, and a real control plane on loopback places the pods. If `make k8s`
# has not installed Kompose, only a stand-in for it converts them.
test-cluster: setup | $(CLUSTER_TOOLS)
	$(BIN)/pytest -m slow -rs tests/deploy/test_real_tools.py

sandbox-repository: setup
	@$(BIN)/python deploy/sandbox_repository.py "$(CHECKOUT)" "$(REPOSITORY)"

$(MANIFESTS): build/k8s/%.yaml: setup $(KOMPOSE)
	@mkdir -p $(@D)
	$(BIN)/python deploy/manifests.py $(KOMPOSE) $* $(ASKED) >$@

# Built in its own folder, since `go install` refuses a module that replaces a dependency.
.tools/bin/kompose:
	@command -v go >/dev/null || { echo "Install Go, or name a binary: make k8s KOMPOSE=PATH" >&2; exit 1; }
	go mod download github.com/kubernetes/kompose@$(KOMPOSE_VERSION)
	go build -C "$$(go env GOMODCACHE)/github.com/kubernetes/kompose@$(KOMPOSE_VERSION)" -o "$(abspath $@)" .

.tools/cluster:
	@command -v micromamba >/dev/null || { echo "Install micromamba, which fetches the tools" >&2; exit 1; }
	micromamba create --quiet --yes --prefix "$(abspath $@)" --channel conda-forge \
	    kubernetes-server=1.34 kubernetes-client=1.34 etcd docker-compose

$(VALIDATOR): | setup
	uv=$$(command -v uv || echo .tools/bin/uv) && \
	    $$uv venv --quiet --allow-existing .tools/kubernetes && \
	    $$uv pip install --quiet --python .tools/kubernetes kubernetes-validate==1.37.0
