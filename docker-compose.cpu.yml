# Warpline without a GPU: docker compose -f docker-compose.cpu.yml up --build
# docker-compose.yml adds the GPUs to this. A reservation cannot be optional, hence two files.
name: warpline

include:
  - deploy/compose.yml

services:
  warpline:
    build: .
    image: warpline
    # The native libraries are for x86-64 alone. An Arm host emulates it.
    platform: linux/amd64
    environment:
      # Asks no caller for a key, so the port is published on the host's loopback alone.
      WARPLINE_AUTH_OPEN: "true"
      # Besides loopback's names. Any other may be a web page's, pointed at this machine.
      WARPLINE_AUTH_HOSTS: warpline
    env_file:
      # Keys, such as WARPLINE_AUTH_KEYS_SEARCH=..., go here. With one set, every caller needs a key, so add
      # WARPLINE_AUTH_MONITOR_KEY=... for Prometheus.
      - path: .env
        required: false
    ports:
      - "127.0.0.1:8080:8080"
    volumes:
      - data:/data
    restart: unless-stopped
    # Longer than the 30 s that the service gives to calls in flight.
    stop_grace_period: 40s
    read_only: true
    # Native libraries are unpacked into /tmp and loaded from there, which a tmpfs forbids by default.
    tmpfs: ["/tmp:exec"]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

volumes:
  data:
