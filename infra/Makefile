# Needs Python 3.11 or later and Node. Options: make -C infra deploy OPTIONS="-c auth=iam"
PYTHON ?= python3
export INFRA_VENV ?= $(CURDIR)/.venv
CDK = npx --yes aws-cdk@2.1149.0

.PHONY: deploy destroy bootstrap bundle types secrets install

deploy: bundle
	$(CDK) deploy $(OPTIONS)

destroy: install
	$(CDK) destroy $(OPTIONS)

bootstrap: install
	$(CDK) bootstrap $(OPTIONS)

bundle: install
	cd .. && $(INFRA_VENV)/bin/python -m infra.bundle

# VENV is the project's own environment, which `make lint` creates.
VENV ?= $(CURDIR)/../.venv
types: install
	cd .. && $(VENV)/bin/mypy --python-executable $(INFRA_VENV)/bin/python --follow-imports silent \
		infra/*.py infra/site/main.py

# Known forms of credential only: the guessing detectors flag every digest and every setting named token.
secrets: install
	cd .. && git ls-files -z | xargs -0 $(INFRA_VENV)/bin/detect-secrets-hook --no-verify \
		$(addprefix --disable-plugin ,KeywordDetector HexHighEntropyString Base64HighEntropyString)

install: $(INFRA_VENV)/.installed

$(INFRA_VENV)/.installed: requirements.txt
	$(PYTHON) -m venv $(INFRA_VENV)
	$(INFRA_VENV)/bin/python -m pip install --quiet --disable-pip-version-check --requirement requirements.txt
	touch $@
