# Put the bot's settings and POSTGRES_PASSWORD (letters and digits) in .env, then:
#   touch models.toml mcp.json && docker compose up --detach
x-mullover: &mullover
  build: .
  env_file: .env
  environment:
    DATABASE_URL: postgresql://mullover:${POSTGRES_PASSWORD:?Set it in .env}@postgres/mullover
    MULLOVER_DATASETS_DIR: /home/mullover/datasets
    MULLOVER_MODELS_FILE: /home/mullover/models.toml
    PORT: "8080"
  volumes:
    - cache:/home/mullover/.cache
    - ./datasets:/home/mullover/datasets:ro
    - ./library:/home/mullover/library:ro # followed with MULLOVER_LIBRARY_DIR=library
    - &file
      type: bind
      source: ./models.toml # it may be empty
      target: /home/mullover/models.toml
      read_only: true
      bind:
        create_host_path: false # or Docker would make a folder of that name
    - <<: *file
      source: ./mcp.json # it may be empty too
      target: /home/mullover/mcp.json
  init: true # reaps what a killed reader or program leaves behind
  depends_on:
    postgres:
      condition: service_healthy
  restart: unless-stopped
  stop_grace_period: 30s

services:
  web:
    <<: *mullover
    command: serve --no-jobs
    ports:
      - "8080:8080"
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8080/healthz')"]

  worker:
    <<: *mullover
    command: worker

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: mullover
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, mullover]
      interval: 5s
    restart: unless-stopped

volumes:
  cache:
  postgres:
