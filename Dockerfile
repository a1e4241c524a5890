# Every service runs from this one image.
#   docker build -t fishway .                                  for CPUs
#   docker build -t fishway --build-arg EXTRAS=scada,gpu .     with CUDA and cuDNN; the node supplies only the driver
FROM python:3.11-slim-bookworm
ARG EXTRAS=scada
ENV PATH=/opt/fishway/bin:$PATH

# The dependencies have a layer to themselves, so that a change of code does not fetch them again.
WORKDIR /source
COPY pyproject.toml LICENSE NOTICE ./
RUN python3 -m venv /opt/fishway \
    && mkdir -p services/fishway shared/fishway && touch README.md \
    && pip install --no-cache-dir ".[$EXTRAS]"

COPY README.md ./
COPY services services
COPY shared shared
RUN pip install --no-cache-dir --no-deps --force-reinstall . \
    && useradd --uid 10001 --user-group --home-dir /tmp fishway \
    && install -d -o fishway -g fishway /var/lib/fishway

ENV FISHWAY_DATA=/var/lib/fishway PYTHONUNBUFFERED=1 NVIDIA_DRIVER_CAPABILITIES=compute,utility,video
WORKDIR /var/lib/fishway
USER 10001:10001
ENTRYPOINT ["fishway"]
CMD ["--help"]
