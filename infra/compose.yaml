# Golem with several workers on one machine. Run make-env.sh first. See docs/deploy.md.
name: golem

x-service: &service
  restart: unless-stopped
  security_opt: ["no-new-privileges:true"]
  logging: {driver: local}  # which rotates, as the default driver does not

x-golem: &golem
  <<: *service
  image: golem:local  # which migrate builds for them all
  pull_policy: never
  init: true
  read_only: true
  cap_drop: [ALL]
  tmpfs: [/tmp]
  volumes: [home:/var/lib/golem, cache:/var/cache/golem]
  env_file: [{path: golem.env, required: false}]

x-settings: &settings
  GOLEM_DATABASE_URL: postgresql://golem:${GOLEM_PASSWORD:?run infra/make-env.sh}@postgres:5432/golem
  GOLEM_TEMPORAL_ADDRESS: temporal:7233
  GOLEM_TEMPORAL_NAMESPACE: golem
  GOLEM_TEMPORAL_UI_URL: http://127.0.0.1:${UI_PORT:-8233}
  GOLEM_QDRANT_URL: http://qdrant:6333
  GOLEM_QDRANT_API_KEY: ${QDRANT_KEY:?run infra/make-env.sh}
  GOLEM_STYX_URL: http://styx:7400
  GOLEM_STYX_TOKEN: ${STYX_TOKEN:?run infra/make-env.sh}

# Only a worker signs, so what listens on a port gets neither of these from golem.env.
x-keyless: &keyless
  <<: *settings
  GOLEM_KEY_PASSWORD: ""
  GOLEM_RPC_URL: ""

x-probe: &probe
  interval: 10s
  timeout: 10s
  retries: 3
  start_period: 120s

x-temporal-tools: &temporal-tools
  <<: *service
  image: temporalio/admin-tools:1.31.2
  restart: "no"
  volumes: [./temporal:/golem:ro]

services:
  postgres:
    <<: *service
    image: postgres:17-bookworm
    command: [postgres, -c, max_connections=300]
    environment:
      POSTGRES_PASSWORD: ${ADMIN_PASSWORD:?run infra/make-env.sh}
      GOLEM_PASSWORD: ${GOLEM_PASSWORD:?run infra/make-env.sh}
      TEMPORAL_PASSWORD: ${TEMPORAL_PASSWORD:?run infra/make-env.sh}
    volumes: [postgres:/var/lib/postgresql/data, ./postgres:/docker-entrypoint-initdb.d:ro]
    shm_size: 256mb
    stop_grace_period: 60s
    healthcheck:
      <<: *probe
      # Over TCP, since the server that sets up a new volume answers on its socket too early.
      test: [CMD, pg_isready, --host, 127.0.0.1, --port, "5432", --username, postgres]

  temporal-schema:
    <<: *temporal-tools
    command: [sh, /golem/schema.sh]
    environment:
      SQL_HOST: postgres
      SQL_PORT: "5432"
      SQL_PASSWORD: ${TEMPORAL_PASSWORD:?run infra/make-env.sh}
    depends_on:
      postgres: {condition: service_healthy}

  temporal:
    <<: *service
    image: temporalio/server:1.31.2
    environment:
      DB: postgres12
      DB_PORT: "5432"
      POSTGRES_SEEDS: postgres
      POSTGRES_USER: temporal
      POSTGRES_PWD: ${TEMPORAL_PASSWORD:?run infra/make-env.sh}
      BIND_ON_IP: 0.0.0.0
      NUM_HISTORY_SHARDS: "128"  # fixed at the first start
      DYNAMIC_CONFIG_FILE_PATH: /golem/dynamic.yaml
      LOG_LEVEL: warn
    volumes: [./temporal:/golem:ro]
    stop_grace_period: 30s
    healthcheck:
      <<: *probe
      test: [CMD, nc, -z, 127.0.0.1, "7233"]
    depends_on:
      postgres: {condition: service_healthy}
      temporal-schema: {condition: service_completed_successfully}

  temporal-namespace:
    <<: *temporal-tools
    command: [sh, /golem/namespace.sh]
    environment:
      TEMPORAL_ADDRESS: temporal:7233
      TEMPORAL_NAMESPACE: golem
    depends_on:
      temporal: {condition: service_healthy}

  temporal-ui:
    <<: *service
    image: temporalio/ui:2.49.1
    environment:
      TEMPORAL_ADDRESS: temporal:7233
      TEMPORAL_DEFAULT_NAMESPACE: golem
      TEMPORAL_CSRF_COOKIE_INSECURE: "true"  # it is served over plain HTTP
    ports: ["127.0.0.1:${UI_PORT:-8233}:8080"]
    depends_on:
      temporal-namespace: {condition: service_completed_successfully}

  qdrant:
    <<: *service
    image: qdrant/qdrant:v1.19.1-unprivileged
    environment:
      QDRANT__SERVICE__API_KEY: ${QDRANT_KEY:?run infra/make-env.sh}
      QDRANT__TELEMETRY_DISABLED: "true"
    volumes: [qdrant:/qdrant/storage]
    healthcheck:
      <<: *probe
      test: [CMD, bash, -c, "exec 3<>/dev/tcp/127.0.0.1/6333"]  # the image has no HTTP client

  migrate:
    <<: *golem
    build: {context: .., dockerfile: infra/Dockerfile}
    restart: "no"
    command: [golem, migrate]
    environment: *keyless
    depends_on:
      postgres: {condition: service_healthy}

  styx:
    <<: *golem
    command: [golem, styx, serve, --host, 0.0.0.0, --port, "7400", --admit-token]
    environment: *keyless
    healthcheck:
      <<: *probe
      test: [CMD, python, -c, "import urllib.request as web; web.urlopen('http://127.0.0.1:7400/v1/styx/health')"]
    depends_on:
      qdrant: {condition: service_started}

  server:
    <<: *golem
    command: [golem, serve]
    environment:
      <<: *keyless
      GOLEM_API_HOST: 0.0.0.0
      GOLEM_API_PORT: ${API_PORT:-8402}  # the same inside and out, so that the links it prints work
    ports: ["127.0.0.1:${API_PORT:-8402}:${API_PORT:-8402}"]
    stop_grace_period: 15s
    healthcheck:
      <<: *probe
      test: [CMD, python, -c, "import urllib.request as web; web.urlopen('http://127.0.0.1:${API_PORT:-8402}/health/ready')"]
    depends_on:
      migrate: {condition: service_completed_successfully}
      temporal-namespace: {condition: service_completed_successfully}

  worker:
    <<: *golem
    command: [python, -P, -m, worker]
    environment: *settings
    deploy:
      replicas: ${WORKERS:-2}
    stop_grace_period: 40s  # its shutdown takes 30 at most
    healthcheck:
      <<: *probe
      interval: 60s
      timeout: 20s
      test: [CMD, python, -P, -m, worker.probe]
    depends_on:
      migrate: {condition: service_completed_successfully}
      temporal-namespace: {condition: service_completed_successfully}
      # These need not be well. They are named so that they stop after the workers, whose last steps use them.
      postgres: {condition: service_started}
      temporal: {condition: service_started}
      styx: {condition: service_started}
      server: {condition: service_started}

  # The owner's commands: docker compose run --rm cli status alice
  cli:
    <<: *golem
    profiles: [cli]
    restart: "no"
    entrypoint: [golem]
    command: [--help]
    environment: *settings

volumes:
  postgres:
  qdrant:
  home:
  cache:
