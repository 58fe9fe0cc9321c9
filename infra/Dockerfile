# From the repository's root: docker build -f infra/Dockerfile -t golem .
FROM python:3.13-slim-bookworm AS build
ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_ONLY_BINARY=:all:
WORKDIR /build
# The packages first, so that a change to Golem alone does not fetch them again.
COPY infra/constraints.txt constraints.txt
RUN python -m venv /opt/golem && /opt/golem/bin/pip install --no-deps --requirement constraints.txt
COPY . source
RUN /opt/golem/bin/pip install --no-deps ./source && /opt/golem/bin/pip check

FROM python:3.13-slim-bookworm
# A new volume takes its owner and mode from the folder that it is mounted on.
RUN useradd --uid 10001 --user-group --no-create-home --home-dir /var/cache/golem --shell /usr/sbin/nologin golem \
    && install -d -o golem -g golem -m 700 /var/lib/golem /var/cache/golem
COPY --from=build /opt/golem /opt/golem
ENV PATH=/opt/golem/bin:$PATH GOLEM_HOME=/var/lib/golem GOLEM_CACHE=/var/cache/golem PYTHONUNBUFFERED=1
WORKDIR /files
USER 10001:10001
EXPOSE 8402
CMD ["python", "-P", "-m", "worker"]
