# docker compose up -d     follows Steem, on http://127.0.0.1:8000
# docker compose up demo   a simulated chain, on http://127.0.0.1:8080
# docs/operations.md explains the variables.
name: reversteem

x-reversteem: &reversteem
  build: .
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging: &logging
    driver: local

x-database: &database
  REVERSTEEM_DATABASE: postgresql://reversteem@postgres:5432/reversteem
  # Apart from the URL, where it would need percent-encoding.
  PGPASSWORD: ${POSTGRES_PASSWORD:-reversteem}
  REVERSTEEM_LOG_FORMAT: ${REVERSTEEM_LOG_FORMAT:-text}

x-log: &log
  <<: *database
  REVERSTEEM_KAFKA: kafka:9092

x-check: &check
  interval: 30s
  timeout: 20s
  retries: 3
  start_period: 90s

x-api-check: &api-check
  <<: *check
  # Not /ready: the API is of use during a first scan too.
  test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/health', timeout=5)"]

x-healthy: &healthy
  condition: service_healthy

x-kafka: &kafka
  image: apache/kafka:4.4.0
  restart: unless-stopped
  logging: *logging
  environment:
    KAFKA_NODE_ID: "1"
    KAFKA_PROCESS_ROLES: broker,controller
    KAFKA_LISTENERS: PLAINTEXT://kafka:9092,CONTROLLER://kafka:9093
    KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://kafka:9092
    KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT
    KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
    KAFKA_CONTROLLER_QUORUM_VOTERS: 1@kafka:9093
    KAFKA_LOG_DIRS: /var/lib/kafka/data
    KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
    KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: "1"
    KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: "1"
    KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: "1"
    KAFKA_TRANSACTION_STATE_LOG_NUM_PARTITIONS: "1"
    # With no replica, only the disk keeps a record through a power cut.
    KAFKA_LOG_FLUSH_INTERVAL_MESSAGES: "1"
  healthcheck:
    <<: *check
    test: [CMD, /opt/kafka/bin/kafka-broker-api-versions.sh, --bootstrap-server, "kafka:9092"]

services:
  kafka:
    <<: *kafka
    volumes: ["kafka:/var/lib/kafka/data"]

  postgres:
    image: postgres:18
    restart: unless-stopped
    logging: *logging
    shm_size: 256mb
    command: [postgres, -c, max_connections=300, -c, shared_buffers=256MB]
    environment:
      POSTGRES_USER: reversteem
      POSTGRES_DB: reversteem
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-reversteem}
    volumes: ["postgres:/var/lib/postgresql"]
    healthcheck:
      <<: *check
      # By TCP, since the server that sets up a new volume listens only on a socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, reversteem]

  indexer:
    <<: *reversteem
    command: [index]
    environment:
      <<: *log
      REVERSTEEM_NODE: ${REVERSTEEM_NODE:-}
      REVERSTEEM_NODE_REQUESTS: ${REVERSTEEM_NODE_REQUESTS:-}
      REVERSTEEM_FROM_BLOCK: ${REVERSTEEM_FROM_BLOCK:-}
      REVERSTEEM_SINCE: ${REVERSTEEM_SINCE:-}
    depends_on: {kafka: *healthy, postgres: *healthy}
    healthcheck:
      <<: *check
      test: [CMD, reversteem, status, --role, indexer]

  projector:
    <<: *reversteem
    command: [project]
    environment: *log
    # For `log export` and `log import`.
    volumes: ["backups:/data"]
    depends_on: {kafka: *healthy, postgres: *healthy}
    healthcheck:
      <<: *check
      test: [CMD, reversteem, status, --role, projector]

  scheduler:
    <<: *reversteem
    command: [schedule]
    environment: *database
    depends_on: {postgres: *healthy}
    healthcheck:
      <<: *check
      test: [CMD, reversteem, status, --role, scheduler]

  api:
    <<: *reversteem
    command: [api]
    environment:
      <<: *database
      REVERSTEEM_WORKERS: ${REVERSTEEM_WORKERS:-1}
    # For several, give a range: API_PORTS=8000-8002 docker compose up -d --scale api=3
    ports: ["${API_ADDRESS:-127.0.0.1}:${API_PORTS:-8000}:8000"]
    depends_on: {postgres: *healthy}
    healthcheck: *api-check

  # The demo has a network, a broker and a temporary Postgres of its own, so it cannot reach the real data.
  demo-kafka:
    <<: *kafka
    profiles: [demo]
    restart: "no"
    networks:
      demo:
        aliases: [kafka]

  demo:
    <<: *reversteem
    profiles: [demo]
    restart: "no"
    command: [demo]
    environment:
      REVERSTEEM_KAFKA: kafka:9092
    networks: [demo]
    ports: ["${API_ADDRESS:-127.0.0.1}:${DEMO_PORT:-8080}:8000"]
    depends_on: {demo-kafka: *healthy}
    healthcheck: *api-check

networks:
  demo:

volumes:
  kafka:
  postgres:
  backups:
