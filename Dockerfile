# The sandbox needs user namespaces and a /proc of its own, which a container denies by default:
#   docker run --init --stop-timeout 90 --security-opt seccomp=unconfined \
#     --security-opt apparmor=unconfined --security-opt systempaths=unconfined ...
# It needs no capability, and never --privileged. See docs/deployment.md.
FROM python:3.11-slim-bookworm AS build
WORKDIR /source
COPY . .
RUN python -m venv /opt/gatecrew \
 && /opt/gatecrew/bin/pip install --no-cache-dir --constraint requirements.txt .

FROM python:3.11-slim-bookworm
# Add whatever your repositories' tests need: the sandbox sees this image's /usr.
RUN apt-get update \
 && apt-get install --yes --no-install-recommends bubblewrap git postgresql-client \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --uid 10001 --create-home gatecrew \
 && install --directory --owner gatecrew --mode 0700 /var/lib/gatecrew
COPY --from=build /opt/gatecrew /opt/gatecrew
ENV PATH=/opt/gatecrew/bin:$PATH GATECREW_HOME=/var/lib/gatecrew
USER 10001
WORKDIR /var/lib/gatecrew
VOLUME /var/lib/gatecrew
EXPOSE 8080
ENTRYPOINT ["gatecrew"]
CMD ["serve", "--host", "0.0.0.0", "--port", "8080"]
