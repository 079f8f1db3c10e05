# Trains on a file or folder of text and then serves it:
#   CORPUS=/path/to/text docker compose -f docker/compose.yaml up
# Add --profile monitoring for Prometheus. Ports are published on the host's loopback only.
name: firth

x-firth: &firth
  image: firth
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  train:
    <<: *firth
    build: {context: .., dockerfile: docker/Dockerfile}
    command: [train, /corpus, --name, "${SPACE:-demo}"]
    healthcheck: {disable: true}
    stop_grace_period: 2m  # Time to save a checkpoint.
    volumes:
      - store:/store
      - ${CORPUS:?set CORPUS to a file or folder of text}:/corpus:ro

  serve:
    <<: *firth
    pull_policy: never  # The train service builds it.
    depends_on:
      train: {condition: service_completed_successfully}
    environment:
      FIRTH_HTTP: 0.0.0.0:8080
      FIRTH_INSECURE: "true"
    ports: ["127.0.0.1:50051:50051", "127.0.0.1:8080:8080"]
    restart: unless-stopped
    stop_grace_period: 30s
    volumes: ["store:/store"]

  prometheus:
    image: prom/prometheus:v2.53.0
    profiles: [monitoring]
    ports: ["127.0.0.1:9090:9090"]
    volumes: ["./prometheus.yml:/etc/prometheus/prometheus.yml:ro"]

volumes:
  store:
