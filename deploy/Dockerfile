# Build from the repository's root:  docker build -f deploy/Dockerfile -t tocsin .
FROM python:3.11-slim AS build
RUN python -m venv /opt/tocsin
WORKDIR /source
COPY . .
RUN /opt/tocsin/bin/pip install --no-cache-dir --constraint constraints.txt .

FROM python:3.11-slim
COPY --from=build /opt/tocsin /opt/tocsin
COPY stream/demo/invented_sample.jsonl /opt/tocsin/sample.jsonl
RUN useradd --uid 10001 --create-home tocsin
USER 10001
WORKDIR /home/tocsin
ENV PATH=/opt/tocsin/bin:$PATH
# Downloads and compiles the models now, so that a container starts without a network.
RUN TOCSIN_DEVICE=cpu tocsin demo --no-serve
EXPOSE 9464
ENTRYPOINT ["tocsin"]
CMD ["worker"]
