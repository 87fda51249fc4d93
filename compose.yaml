# docker compose run --rm bellpull init                 choose a time zone and a channel
# docker compose up -d                                  start the server and the watchdog
# docker compose exec bellpull bellpull open --print    any other command

x-common: &common
  build: .
  init: true
  restart: unless-stopped
  # Longer than one attempt to send, so that stopping repeats no message.
  stop_grace_period: 30s
  volumes:
    - home:/data
  # For variables such as BELLPULL_SERVER__PUBLIC_URL and ANTHROPIC_API_KEY.
  env_file:
    - path: bellpull.env
      required: false

services:
  bellpull:
    <<: *common
    # The server answers to its machine's name, so other containers can call http://bellpull:8742.
    hostname: bellpull
    # It speaks plain HTTP. To reach it from elsewhere, add a TLS proxy and set the public URL.
    ports:
      - 127.0.0.1:8742:8742

  watchdog:
    <<: *common
    command: watchdog
    # Alerts say "The server on" this name.
    hostname: docker-compose
    depends_on:
      - bellpull
    healthcheck:
      disable: true

volumes:
  home:
