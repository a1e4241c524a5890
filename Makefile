PYTHON ?= python3

.PHONY: demo images programs protos test
demo images programs protos test:
	$(PYTHON) tasks.py $@
