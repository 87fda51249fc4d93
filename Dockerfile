FROM python:3.11-slim

# Any of agent, hindsight, postgres and voice. The last one adds Piper, which is under the GPL.
ARG EXTRAS=agent,discord,postgres,slack

RUN --mount=type=bind,target=/source \
    pip install --no-cache-dir --constraint /source/constraints.txt "/source[$EXTRAS]"
RUN useradd --create-home --uid 10001 bellpull && install -d -o bellpull -g bellpull -m 700 /data

# A published port cannot reach the container's loopback, so the server listens on all of the container's addresses.
ENV BELLPULL_HOME=/data BELLPULL_SERVER__HOST=0.0.0.0 PYTHONUNBUFFERED=1
USER bellpull
WORKDIR /data
VOLUME /data
EXPOSE 8742

HEALTHCHECK --start-period=30s CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8742); c.request('GET', '/healthz'); raise SystemExit(c.getresponse().status != 200)"]
ENTRYPOINT ["bellpull"]
CMD ["serve"]
