# From the repository's root: docker build -f docker/Dockerfile -t firth .
ARG BASE=debian:12-slim

FROM ${BASE} AS build
WORKDIR /src
COPY scripts/install-packages scripts/
RUN scripts/install-packages build package
COPY . .
RUN cmake --preset release -DFIRTH_TESTS=OFF \
 && cmake --build build --parallel "$(nproc)" \
 && cpack --config build/CPackConfig.cmake -B /packages

FROM ${BASE}
COPY --from=build /packages/firth_*.deb /tmp/
RUN apt-get update \
 && apt-get install -y --no-install-recommends /tmp/firth_*.deb \
 && rm -rf /tmp/*.deb /var/lib/apt/lists/* \
 && install -d -o 65532 -g 65532 /store
# Nothing but /store is ever written, so the root file system can be read-only.
USER 65532:65532
# Beyond loopback the server also needs TLS and credentials, or FIRTH_INSECURE=true.
ENV FIRTH_STORE=/store FIRTH_LISTEN=0.0.0.0:50051
VOLUME /store
EXPOSE 50051
HEALTHCHECK --start-period=60s CMD ["firth", "health", "--server", "127.0.0.1:50051", "--timeout", "5"]
ENTRYPOINT ["firth"]
CMD ["serve"]
