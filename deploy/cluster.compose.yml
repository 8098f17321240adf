# Three instances, PostgreSQL and SeaweedFS on one host, to try a cluster; see docs/guides/cluster.md.
#   export CLUSTER_SECRET=$(openssl rand -hex 32)    # keep it: the database's volume remembers it
#   docker compose -f deploy/cluster.compose.yml up --build
name: warpline-cluster

x-secret: &secret ${CLUSTER_SECRET:?set it to a long random word}

services:
  warpline:
    build: ..
    image: warpline
    platform: linux/amd64
    environment:
      WARPLINE_CLUSTER_DATABASE_URL: jdbc:postgresql://postgres:5432/warpline
      WARPLINE_CLUSTER_DATABASE_USER: warpline
      WARPLINE_CLUSTER_DATABASE_PASSWORD: *secret
      WARPLINE_CLUSTER_BUCKET_ENDPOINT: http://s3:8333
      WARPLINE_CLUSTER_BUCKET_NAME: warpline
      WARPLINE_CLUSTER_BUCKET_ACCESS_KEY: warpline
      WARPLINE_CLUSTER_BUCKET_SECRET_KEY: *secret
      # Asks no caller for a key, so the ports are published on the host's loopback alone.
      WARPLINE_AUTH_OPEN: "true"
      WARPLINE_AUTH_HOSTS: warpline
      # The defaults are shares of the whole host. These instances have no GPU; docker-compose.yml shows how to add one.
      WARPLINE_HOST_MEMORY: 1GB
      WARPLINE_DEVICE_MEMORY: 1GB
    deploy:
      replicas: 3
    ports:
      - "127.0.0.1:8080-8082:8080"
    depends_on:
      postgres: {condition: service_healthy}
      make-bucket: {condition: service_completed_successfully}
    restart: unless-stopped
    # Longer than the 30 s that the service gives to calls in flight.
    stop_grace_period: 40s
    read_only: true
    tmpfs: ["/tmp:exec"]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

  postgres:
    image: postgres:15
    environment:
      POSTGRES_USER: warpline
      POSTGRES_PASSWORD: *secret
    healthcheck:
      test: pg_isready --host 127.0.0.1 --username warpline
      interval: 2s
      retries: 30
    volumes:
      - records:/var/lib/postgresql/data
    restart: unless-stopped

  s3:
    image: chrislusf/seaweedfs:4.18
    # Only the S3 port asks for a key, so the others stay on the container's loopback.
    command: >-
      server -dir=/data -ip=127.0.0.1 -ip.bind=127.0.0.1 -master.telemetry=false -master.volumeSizeLimitMB=1024
      -volume.max=0 -s3 -s3.ip.bind=0.0.0.0 -s3.config=/identities.json -s3.iam=false -s3.port.iceberg=0
    configs:
      - identities.json
    volumes:
      - blobs:/data
    restart: unless-stopped

  make-bucket:
    image: curlimages/curl:8.15.0
    # A bucket that exists gives 409, which curl does not count as a failure.
    command: >-
      --silent --show-error --retry 60 --retry-delay 1 --retry-connrefused --aws-sigv4 aws:amz:us-east-1:s3
      --user warpline:${CLUSTER_SECRET} --request PUT http://s3:8333/warpline
    depends_on: [s3]

configs:
  identities.json:
    content: |
      {"identities": [{"name": "warpline", "actions": ["Admin"],
                       "credentials": [{"accessKey": "warpline", "secretKey": "${CLUSTER_SECRET}"}]}]}

volumes:
  records:
  blobs:
