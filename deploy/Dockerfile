# From the repository's root: docker build -f deploy/Dockerfile -t pipeline:1 .
FROM golang:1.26-bookworm AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
# .git comes too, since it stamps the build that workers and runs compare.
COPY . .
RUN go build -trimpath -o /pipeline ./cmd/pipeline

FROM debian:bookworm-slim
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates libstdc++6 \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 10001 pipeline
COPY --from=build /pipeline /usr/local/bin/pipeline
USER 10001
ENV HOME=/home/pipeline
WORKDIR /home/pipeline
ENTRYPOINT ["pipeline"]
