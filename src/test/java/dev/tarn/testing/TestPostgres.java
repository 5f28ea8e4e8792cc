package dev.tarn.testing;

import dev.tarn.db.DatabaseUrl;
import dev.tarn.db.EmbeddedPostgres;
import dev.tarn.db.SecretFile;
import org.jdbi.v3.core.Jdbi;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.postgresql.PostgreSQLContainer;

/**
 * One real Postgres for the test JVM, with a database for each server that wants its own. It runs
 * in a container where a local Docker answers, unless {@code -Dpostgres.embedded=true} is given.
 */
public final class TestPostgres {
  private static final DatabaseUrl SERVER =
      !Boolean.getBoolean("postgres.embedded") && hasLocalDocker()
          ? startContainer()
          : Scratch.closeAtExit(EmbeddedPostgres.start(Scratch.folder())).url();

  private TestPostgres() {}

  /** The tests' proxies and URLs need Postgres on loopback. */
  private static boolean hasLocalDocker() {
    DockerClientFactory docker = DockerClientFactory.instance();
    return docker.isDockerAvailable() && docker.dockerHostIpAddress().equals("localhost");
  }

  /** With the embedded one's locale and durability, in place of Testcontainers' defaults. */
  private static DatabaseUrl startContainer() {
    PostgreSQLContainer postgres =
        new PostgreSQLContainer("postgres:17.11")
            .withUsername("tarn")
            .withPassword(SecretFile.random())
            .withEnv("POSTGRES_INITDB_ARGS", "--encoding=UTF8 --no-locale")
            .withCommand("postgres", "-c", "fsync=on");
    Scratch.closeAtExit(postgres).start();
    return new DatabaseUrl(postgres.getJdbcUrl(), postgres.getUsername(), postgres.getPassword());
  }

  /** The URL of a new, empty database. */
  public static String newDatabase() {
    String name = Scratch.unique("db").replace('-', '_');
    Jdbi.create(SERVER.dataSource()).useHandle(sql -> sql.execute("create database " + name));
    return "postgres://%s:%s@127.0.0.1:%d/%s?sslmode=disable"
        .formatted(SERVER.user(), SERVER.password(), port(), name);
  }

  public static int port() {
    return SERVER.dataSource().getPortNumbers()[0];
  }

  public static Jdbi connect(String url) {
    return Jdbi.create(DatabaseUrl.parse(url).dataSource());
  }
}
