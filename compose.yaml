# Put the bot's settings and POSTGRES_PASSWORD (letters and digits) in .env, then: docker compose up --detach
x-mullover: &mullover
  build: .
  env_file: .env
  environment:
    DATABASE_URL: postgresql://mullover:${POSTGRES_PASSWORD:?Set it in .env}@postgres/mullover
    PORT: "8080"
  volumes:
    - cache:/home/mullover/.cache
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
