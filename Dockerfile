# The last stage, and so the default, is the CPU image. `--target cuda` builds the one for NVIDIA GPUs.
# docs/running.md has the commands.

ARG RUST_IMAGE=rust:1.95-bookworm
ARG BASE_IMAGE=debian:bookworm-slim
ARG CUDA_BUILD_IMAGE=nvidia/cuda:13.0.1-devel-ubuntu24.04
ARG CUDA_BASE_IMAGE=nvidia/cuda:13.0.1-runtime-ubuntu24.04

FROM ${RUST_IMAGE} AS source
WORKDIR /build
COPY Cargo.toml Cargo.lock README.md ./
COPY crates crates
COPY demo demo
COPY migrations migrations
COPY models models
COPY python python
COPY src src
COPY static static
COPY templates templates

FROM source AS build-cpu
RUN --mount=type=cache,target=/usr/local/cargo/registry \
    --mount=type=cache,id=parselens-cpu,target=/build/target \
    cargo build --release --locked && cp target/release/parselens /parselens

FROM ${CUDA_BUILD_IMAGE} AS build-cuda
# No GPU is visible during a build, so the kernels' target is given. 80 is the A100, and runs on later cards too.
ARG CUDA_COMPUTE_CAP=80
ENV CARGO_HOME=/usr/local/cargo RUSTUP_HOME=/usr/local/rustup PATH=/usr/local/cargo/bin:$PATH
COPY --from=source /usr/local/cargo /usr/local/cargo
COPY --from=source /usr/local/rustup /usr/local/rustup
COPY --from=source /build /build
WORKDIR /build
RUN --mount=type=cache,target=/usr/local/cargo/registry \
    --mount=type=cache,id=parselens-cuda-${CUDA_COMPUTE_CAP},target=/build/target \
    cargo build --release --locked --features cuda && cp target/release/parselens /parselens

FROM ${CUDA_BASE_IMAGE} AS cuda
# The certificates are for fetching the encoder, curl for the health check, and Noto for PNG exports in other scripts.
# hadolint ignore=DL3008
RUN apt-get update && apt-get install --yes --no-install-recommends ca-certificates curl fonts-noto-core \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --no-log-init --uid 10001 --user-group --home-dir /data parselens \
    && install --directory --owner parselens --group parselens /data
COPY LICENSE /usr/share/doc/parselens/LICENSE
COPY models/compact/README.md /usr/share/doc/parselens/models/compact/
COPY models/roberta/README.md /usr/share/doc/parselens/models/roberta/
COPY models/framenet/README.md /usr/share/doc/parselens/models/framenet/
COPY models/small/README.md models/small/LICENSE-WordNet.txt /usr/share/doc/parselens/models/small/
COPY models/large/README.md /usr/share/doc/parselens/models/large/
COPY --from=build-cuda /parselens /usr/local/bin/parselens
USER 10001:10001
ENV HOME=/data PARSELENS_ADDR=0.0.0.0:8080 PARSELENS_DATA_DIR=/data HF_HOME=/data/huggingface
VOLUME /data
EXPOSE 8080
HEALTHCHECK --timeout=5s --start-period=10s \
    CMD ["sh", "-c", "curl --fail --silent http://127.0.0.1:${PARSELENS_ADDR##*:}${PARSELENS_BASE_PATH%/}/healthz"]
ENTRYPOINT ["parselens"]
CMD ["serve"]

FROM ${BASE_IMAGE} AS cpu
# hadolint ignore=DL3008
RUN apt-get update && apt-get install --yes --no-install-recommends ca-certificates curl fonts-noto-core \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --no-log-init --uid 10001 --user-group --home-dir /data parselens \
    && install --directory --owner parselens --group parselens /data
COPY LICENSE /usr/share/doc/parselens/LICENSE
COPY models/compact/README.md /usr/share/doc/parselens/models/compact/
COPY models/roberta/README.md /usr/share/doc/parselens/models/roberta/
COPY models/framenet/README.md /usr/share/doc/parselens/models/framenet/
COPY models/small/README.md models/small/LICENSE-WordNet.txt /usr/share/doc/parselens/models/small/
COPY models/large/README.md /usr/share/doc/parselens/models/large/
COPY --from=build-cpu /parselens /usr/local/bin/parselens
USER 10001:10001
ENV HOME=/data PARSELENS_ADDR=0.0.0.0:8080 PARSELENS_DATA_DIR=/data HF_HOME=/data/huggingface
VOLUME /data
EXPOSE 8080
HEALTHCHECK --timeout=5s --start-period=10s \
    CMD ["sh", "-c", "curl --fail --silent http://127.0.0.1:${PARSELENS_ADDR##*:}${PARSELENS_BASE_PATH%/}/healthz"]
ENTRYPOINT ["parselens"]
CMD ["serve"]
