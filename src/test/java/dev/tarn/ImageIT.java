package dev.tarn;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.testing.Api;
import dev.tarn.testing.Lake;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.containers.Network;
import org.testcontainers.containers.wait.strategy.Wait;
import org.testcontainers.postgresql.PostgreSQLContainer;

/** Tarn's image under Docker. Without Docker it fails: a skip would read as a pass. */
@Tag("docker")
class ImageIT {
  private static final String IMAGE = "tarn:test";
  private static final int PORT = 8181;

  /** Through the command line, because Testcontainers' builder has no BuildKit. */
  @BeforeAll
  static void build() throws IOException {
    Process docker =
        new ProcessBuilder("docker", "build", "--file=docker/Dockerfile", "--tag=" + IMAGE, ".")
            .redirectErrorStream(true)
            .start();
    String output = new String(docker.getInputStream().readAllBytes(), UTF_8);
    assertThat(docker.onExit().join().exitValue()).as(output).isZero();
  }

  @Test
  void keepsItsCatalogInAPostgresContainer() throws Exception {
    try (Network network = Network.newNetwork();
        PostgreSQLContainer postgres = new PostgreSQLContainer("postgres:17.11");
        GenericContainer<?> tarn = tarn()) {
      postgres.withNetwork(network).withNetworkAliases("postgres").start();
      tarn.withNetwork(network)
          .withEnv(
              "TARN_DATABASE_URL",
              "postgres://%s:%s@postgres/%s"
                  .formatted(
                      postgres.getUsername(), postgres.getPassword(), postgres.getDatabaseName()))
          .start();
      assertServesATable(tarn);

      // A new container has a new disk, so only Postgres can remember the name.
      tarn.stop();
      tarn.start();
      assertThat(localCatalog(tarn).get(Lake.TABLES).ok().at("/identifiers/0/name")).isEqualTo("t");
    }
  }

  @Test
  void runsAloneAndNotAsRoot() throws Exception {
    try (GenericContainer<?> tarn = tarn()) {
      tarn.start();
      assertServesATable(tarn);
      assertThat(tarn.execInContainer("id", "-u").getStdout().strip()).isEqualTo("1000");
    }
  }

  private static GenericContainer<?> tarn() {
    return new GenericContainer<>(IMAGE)
        .withExposedPorts(PORT)
        .waitingFor(Wait.forHealthcheck().withStartupTimeout(Duration.ofMinutes(2)));
  }

  private static void assertServesATable(GenericContainer<?> tarn) throws Exception {
    Api catalog = localCatalog(tarn);
    catalog.post("/namespaces", "{`namespace`:[`ns`]}").ok();
    catalog.post(Lake.TABLES, Lake.table("t")).ok();
    assertThat(catalog.get(Lake.TABLES + "/t").ok().at("/metadata-location"))
        .startsWith("file:///var/lib/tarn/warehouse/");
  }

  private static Api localCatalog(GenericContainer<?> tarn) throws Exception {
    return new Api("http://" + tarn.getHost() + ":" + tarn.getMappedPort(PORT), Map.of())
        .as(tarn.execInContainer("cat", "/var/lib/tarn/admin-token").getStdout().strip())
        .under("/iceberg/v1/restcatalog/v1/projects/default/catalogs/local");
  }
}
