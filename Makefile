PYTHON ?= python3

.PHONY: demo programs protos test
demo programs protos test:
	$(PYTHON) tasks.py $@
