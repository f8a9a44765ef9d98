# The version in rust-toolchain.toml.
FROM rust:1.95.0-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo install --locked --path . --root /built

FROM debian:bookworm-slim
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates curl \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --system --create-home --home-dir /data prominent
COPY --from=build /built/bin/prominent /usr/local/bin/
USER prominent
WORKDIR /data
ENV PROMINENT_DATA_DIR=/data/prominent PROMINENT_LOG_FORMAT=json
VOLUME /data
EXPOSE 8080
HEALTHCHECK --interval=10s --timeout=5s --start-period=30s CMD ["curl", "--fail", "--silent", "http://127.0.0.1:8080/readyz"]
ENTRYPOINT ["prominent"]
CMD ["serve", "--bind", "0.0.0.0:8080"]
