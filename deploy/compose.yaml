# Gatecrew on PostgreSQL. Its settings go in deploy/.env; see docs/deployment.md.
name: gatecrew

x-gatecrew: &gatecrew
  build: ..
  env_file: .env
  environment:
    GATECREW_DATABASE_URL: postgresql://gatecrew:${POSTGRES_PASSWORD:?set it in .env}@database/gatecrew
  volumes:
    - data:/var/lib/gatecrew # shared, as workers need the credentials that set-up stores there
  depends_on:
    database:
      condition: service_healthy
  init: true
  restart: unless-stopped
  stop_grace_period: 90s # the steps under way get 60 s
  cap_drop: [ALL]
  security_opt:
    - no-new-privileges:true
    # What the sandbox needs. The host must allow unprivileged user namespaces too.
    - seccomp=unconfined # the default profile forbids new namespaces
    - apparmor=unconfined # the default profile forbids mounts
    - systempaths=unconfined # no new /proc can be mounted while parts of this one are masked

services:
  server:
    <<: *gatecrew
    ports:
      - 127.0.0.1:8080:8080 # for a proxy or a tunnel that speaks HTTPS

  worker:
    <<: *gatecrew
    command: [worker]
    profiles: [workers]

  database:
    image: postgres:15 # no newer than the pg_dump in Gatecrew's image
    command: [postgres, -c, max_connections=300]
    environment:
      POSTGRES_USER: gatecrew
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=gatecrew]
      interval: 5s
      retries: 20
    restart: unless-stopped

volumes:
  data:
  database:
