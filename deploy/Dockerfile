# From the repository's root: docker build -f deploy/Dockerfile -t pipeline:1 .
FROM golang:1.26-bookworm AS build
RUN apt-get update && apt-get install --yes --no-install-recommends python3-pip
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
# .git comes too, since it stamps the build that routes tasks to workers.
COPY . .
RUN go build -trimpath -o /out/pipeline ./cmd/pipeline
# The image has no pip, so ONNX Runtime is fetched here.
RUN PIPELINE_CACHE=/out/cache /out/pipeline setup \
    && install -D -m 644 /out/cache/onnxruntime/*/libonnxruntime.so /out/lib/libonnxruntime.so

FROM debian:bookworm-slim
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates libstdc++6 \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 10001 pipeline
COPY --from=build /out/pipeline /usr/local/bin/pipeline
COPY --from=build /out/lib /usr/local/lib/pipeline
USER 10001
ENV HOME=/home/pipeline PIPELINE_ONNXRUNTIME=/usr/local/lib/pipeline
WORKDIR /home/pipeline
ENTRYPOINT ["pipeline"]
