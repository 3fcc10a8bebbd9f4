# Footnote as separate processes, with Postgres, Redis and Qdrant.
# Put POSTGRES_PASSWORD, FOOTNOTE_API_KEY and the platforms' tokens in .env, then:
#
#     docker compose --profile slack --profile discord up --detach --build

name: footnote

x-environment: &environment
  # The password is kept out of the URL, where some characters would need escaping.
  DATABASE_URL: postgres://footnote@postgres:5432/footnote
  PGPASSWORD: &password ${POSTGRES_PASSWORD:?choose a password for the database and put it in .env}
  REDIS_URL: redis://redis:6379/0
  QDRANT_URL: http://qdrant:6333
  # Named again, because a .env written for the host may hold the host's folders.
  FOOTNOTE_HOME: /data
  FOOTNOTE_MODEL_CACHE: /models

x-footnote: &footnote
  build: .
  init: true
  env_file:
    - path: .env
      required: false
  environment: *environment
  volumes:
    - data:/data
    # Shared, so that a model which one worker fetches is there for the others at once.
    - models:/models
  depends_on:
    migrate: {condition: service_completed_successfully}
    redis: {condition: service_healthy}
    qdrant: {condition: service_healthy}
  restart: unless-stopped
  # Time for running jobs to end after SIGTERM.
  stop_grace_period: 40s

x-health: &health
  interval: 10s
  timeout: 5s
  retries: 5
  start_period: 60s

services:
  migrate:
    <<: *footnote
    command: footnote migrate
    depends_on:
      postgres: {condition: service_healthy}
    restart: "no"

  slack:
    <<: *footnote
    command: footnote slack
    profiles: [slack]

  discord:
    <<: *footnote
    command: footnote discord
    profiles: [discord]

  questions:
    <<: *footnote
    command: footnote worker --only questions

  uploads:
    <<: *footnote
    command: footnote worker --only uploads

  web:
    <<: *footnote
    command: footnote web
    environment:
      <<: *environment
      FOOTNOTE_HOST: 0.0.0.0
      FOOTNOTE_API_KEY: ${FOOTNOTE_API_KEY:?choose a long random key and put it in .env}
      PORT: ${PORT:-8000}
    ports:
      - 127.0.0.1:${PORT:-8000}:${PORT:-8000}
    healthcheck:
      <<: *health
      test:
        - CMD
        - python
        - -c
        - |
          import http.client, sys
          web = http.client.HTTPConnection("127.0.0.1", ${PORT:-8000})
          web.request("GET", "/live")
          sys.exit(web.getresponse().status != 200)

  postgres:
    image: pgvector/pgvector:pg18
    environment:
      POSTGRES_USER: footnote
      POSTGRES_PASSWORD: *password
    volumes:
      - postgres:/var/lib/postgresql
    healthcheck:
      <<: *health
      # Over TCP, because the server that sets up a new volume listens on its socket only.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, footnote]
    restart: unless-stopped

  redis:
    image: redis:8
    # While Postgres is down, Redis holds the only copy of a new question.
    command: redis-server --appendonly yes
    volumes:
      - redis:/data
    healthcheck:
      <<: *health
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]
    restart: unless-stopped

  qdrant:
    image: qdrant/qdrant:v1.20.3
    environment:
      QDRANT__TELEMETRY_DISABLED: "true"
    volumes:
      - qdrant:/qdrant/storage
    healthcheck:
      <<: *health
      # The image has no curl.
      test: [CMD, bash, -c, ": > /dev/tcp/127.0.0.1/6333"]
    restart: unless-stopped

volumes:
  data:
  models:
  postgres:
  qdrant:
  redis:
