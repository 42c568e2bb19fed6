# Tocsin on one machine, for trying it out. Nothing here is replicated, and every port is on loopback.
name: tocsin

x-tocsin: &tocsin
  image: tocsin
  pull_policy: never
  environment:
    TOCSIN_BROKERS: kafka:19092
    TOCSIN_DATABASE: postgresql://tocsin:${POSTGRES_PASSWORD:-tocsin}@postgresql/tocsin
    TOCSIN_ELASTICSEARCH: http://elasticsearch:9200
    TOCSIN_METRICS_HOST: 0.0.0.0
    TOCSIN_METRICS_PORT: "9464"

x-checked: &checked
  interval: 10s
  timeout: 10s
  retries: 6
  start_period: 90s

x-worker: &worker
  <<: *tocsin
  init: true
  restart: unless-stopped
  stop_grace_period: 30s
  depends_on:
    topics: {condition: service_completed_successfully}
    postgresql: {condition: service_healthy}
  networks:
    default: {aliases: [workers]}
  healthcheck:
    <<: *checked
    test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:9464/readyz')"]

services:
  kafka:
    image: apache/kafka:4.1.2
    restart: unless-stopped
    environment:
      KAFKA_NODE_ID: "1"
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_LISTENERS: INSIDE://:19092,OUTSIDE://:9092,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: INSIDE://kafka:19092,OUTSIDE://127.0.0.1:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: INSIDE:PLAINTEXT,OUTSIDE:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: INSIDE
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: "0"
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: "1"
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: "1"
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: "1"
      KAFKA_LOG_DIRS: /var/lib/kafka/data
    ports: ["127.0.0.1:9092:9092"]
    volumes: [kafka:/var/lib/kafka/data]
    healthcheck:
      <<: *checked
      test: [CMD, /opt/kafka/bin/kafka-broker-api-versions.sh, --bootstrap-server, "kafka:19092"]

  postgresql:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: tocsin
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-tocsin}
    ports: ["127.0.0.1:5432:5432"]
    volumes: [postgresql:/var/lib/postgresql/data]
    healthcheck:
      <<: *checked
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, tocsin]

  elasticsearch:
    image: elasticsearch:8.19.4
    restart: unless-stopped
    environment:
      discovery.type: single-node
      xpack.security.enabled: "false"
      ES_JAVA_OPTS: -Xms512m -Xmx512m
    ports: ["127.0.0.1:9200:9200"]
    volumes: [elasticsearch:/usr/share/elasticsearch/data]
    healthcheck:
      <<: *checked
      test: [CMD, curl, --fail, --silent, "http://127.0.0.1:9200/_cluster/health"]

  topics:
    <<: *tocsin
    pull_policy: build
    build: {context: ., dockerfile: deploy/Dockerfile}
    command: [topics, create]
    depends_on:
      kafka: {condition: service_healthy}

  worker:
    <<: *worker
    command: [worker]

  gpu-worker:
    <<: *worker
    profiles: [gpu]
    command: [worker, --stages, detect, --device, cuda]
    deploy:
      resources:
        reservations:
          devices: [{driver: nvidia, count: 1, capabilities: [gpu]}]

  dashboard:
    <<: *worker
    networks: [default]
    # Inside a container it listens beyond loopback, so it needs a token. `docker compose logs dashboard` shows it.
    entrypoint: [sh, -c]
    command:
      - |
        token=$$(python -c 'import secrets; print(secrets.token_hex(16))')
        echo "Sign in with the token $$token"
        export TOCSIN_TOKENS="[{\"name\": \"compose\", \"secret\": \"$$token\", \"role\": \"review\"}]"
        exec tocsin serve --host 0.0.0.0
    ports: ["127.0.0.1:8040:8040"]
    healthcheck:
      <<: *checked
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8040/')"]

  sample:
    <<: *tocsin
    command: [replay, /opt/tocsin/sample.jsonl, --kafka, --live]
    depends_on:
      topics: {condition: service_completed_successfully}

  prometheus:
    image: prom/prometheus:v3.5.0
    restart: unless-stopped
    volumes:
      - ./deploy/monitoring/prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ./deploy/monitoring/rules.yml:/etc/prometheus/rules.yml:ro
    ports: ["127.0.0.1:9090:9090"]
    healthcheck:
      <<: *checked
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:9090/-/ready"]

  grafana:
    image: grafana/grafana:12.1.0
    restart: unless-stopped
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION: "true"
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/board.json
    volumes:
      - ./deploy/monitoring/board.json:/etc/grafana/board.json:ro
      - ./deploy/monitoring/datasource.yml:/etc/grafana/provisioning/datasources/prometheus.yml:ro
    ports: ["127.0.0.1:3000:3000"]
    healthcheck:
      <<: *checked
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:3000/api/health"]

volumes:
  kafka:
  postgresql:
  elasticsearch:
