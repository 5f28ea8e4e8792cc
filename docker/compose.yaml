# A lakehouse on one machine: Tarn on Postgres, with Spark SQL and Trino on one warehouse.
name: lakehouse

x-tarn-image: &tarn-image
  context: ..
  dockerfile: docker/Dockerfile

# Iceberg stores absolute paths, so every service sees the warehouse at the same one.
x-warehouse: &warehouse warehouse:/var/lib/tarn/warehouse

services:
  postgres:
    image: postgres:17.11
    command:
      - sh
      - -ec
      - |
        [ -s /secrets/postgres ] || od -An -N16 -tx1 /dev/urandom | tr -d ' ' >/secrets/postgres
        exec docker-entrypoint.sh postgres
    environment:
      POSTGRES_USER: tarn
      POSTGRES_PASSWORD_FILE: /secrets/postgres
    volumes:
      - postgres:/var/lib/postgresql/data
      - secrets:/secrets
    healthcheck:
      # Over TCP, because the first start runs a temporary server on the socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=tarn]
      interval: 2s
      start_period: 60s

  tarn:
    build: *tarn-image
    entrypoint:
      - sh
      - -ec
      - |
        export TARN_DATABASE_URL="postgres://tarn:$$(cat /secrets/postgres)@postgres/tarn"
        exec tarn serve
    environment:
      # Trino starts after Tarn, which calls it only when a maintained table needs compaction.
      TARN_TRINO_URL: jdbc:trino://trino:8080/tarn
    stop_grace_period: 30s
    ports:
      - 127.0.0.1:${TARN_PORT:-8181}:8181
    volumes:
      - tarn:/var/lib/tarn
      - *warehouse
      - secrets:/secrets:ro
    depends_on:
      postgres:
        condition: service_healthy

  setup:
    build: *tarn-image
    entrypoint: [sh, /opt/setup.sh]
    # A new volume belongs to root.
    user: root
    environment:
      TARN_URL: http://tarn:8181
    volumes:
      - ./setup.sh:/opt/setup.sh:ro
      - tarn:/var/lib/tarn:ro
      - settings:/opt/settings
    healthcheck:
      disable: true
    depends_on:
      tarn:
        condition: service_healthy

  # It idles until: docker compose exec spark spark-sql
  spark:
    build:
      dockerfile: spark.Dockerfile
    command: [sleep, infinity]
    init: true
    volumes:
      - *warehouse
      - settings:/opt/settings:ro
      - spark:/home/lakehouse
    depends_on:
      setup:
        condition: service_completed_successfully

  trino:
    image: trinodb/trino:483
    # Trino sizes its heap by the memory that it sees.
    mem_limit: 3g
    ports:
      - 127.0.0.1:${TRINO_PORT:-8080}:8080
    volumes:
      - *warehouse
      - settings:/etc/trino/catalog:ro,nocopy
    depends_on:
      setup:
        condition: service_completed_successfully

volumes:
  postgres:
  secrets:
  settings:
  spark:
  tarn:
  warehouse:
