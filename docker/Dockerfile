# Build from the repository's root: docker build -f docker/Dockerfile -t tarn .
FROM maven:3.9.16-eclipse-temurin-17-noble AS build
WORKDIR /build
COPY . .
RUN --mount=type=cache,target=/root/.m2 mvn -B --no-transfer-progress -Dquick package

FROM eclipse-temurin:17.0.20_8-jre-noble
COPY --from=build /build/target/lib /opt/tarn/lib
COPY --from=build /build/target/tarn.jar /opt/tarn/lib/
COPY src/release/tarn src/release/hide-secrets.sh docker/healthcheck /opt/tarn/bin/
# A new volume takes its owner from the folder that it covers.
RUN install -d -o 1000 -g 1000 /var/lib/tarn /var/lib/tarn/warehouse
ENV PATH=/opt/tarn/bin:$PATH TARN_HOST=0.0.0.0 TARN_DATA_DIR=/var/lib/tarn
# Trino's image has this uid too, so both can write one local warehouse.
USER 1000:1000
EXPOSE 8181
HEALTHCHECK --interval=5s --timeout=5s --start-period=60s CMD ["healthcheck"]
ENTRYPOINT ["tarn"]
CMD ["serve"]
