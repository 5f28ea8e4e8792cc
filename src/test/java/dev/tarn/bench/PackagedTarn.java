package dev.tarn.bench;

import static org.awaitility.Awaitility.await;

import dev.tarn.testing.Deployment;
import dev.tarn.testing.Lake;
import dev.tarn.testing.Scratch;
import dev.tarn.testing.TestPostgres;
import dev.tarn.testing.TestServer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Tarn through its launcher, so with the flags that an operator gets, on the shared Postgres. */
final class PackagedTarn implements Deployment, AutoCloseable {
  private final String url = "http://127.0.0.1:" + Jvm.freePort();
  private final Path dataDir = Scratch.folder();
  private final String name;
  private final String jvmFlags;
  private final String database;
  private final Jvm jvm;

  PackagedTarn(String part, String jvmFlags) {
    this(part, jvmFlags, TestPostgres.newDatabase());
  }

  PackagedTarn(String part, String jvmFlags, String database, String... flags) {
    this(Path.of("tarn"), part, jvmFlags, database, flags);
  }

  static PackagedTarn released(Plan plan) {
    return new PackagedTarn(
        Path.of(plan.released().orElseThrow()),
        Rates.RELEASED,
        plan.jvm(),
        TestPostgres.newDatabase());
  }

  private PackagedTarn(
      Path launcher, String part, String jvmFlags, String database, String... flags) {
    this.name = "tarn-" + part;
    this.jvmFlags = jvmFlags;
    this.database = database;
    List<String> command =
        new ArrayList<>(
            List.of(
                launcher.toAbsolutePath().toString(),
                "serve",
                "--port=" + url.substring(url.lastIndexOf(':') + 1),
                "--data-dir=" + dataDir,
                "--file-root=" + TestServer.FILE_ROOT,
                "--google-key-file=" + SERVER_KEY));
    command.addAll(GOOGLE_FLAGS);
    command.addAll(List.of(flags));
    jvm =
        new Jvm(
            name,
            command,
            Map.of("JAVA_HOME", Jvm.JDK, "JAVA_OPTS", jvmFlags, "TARN_DATABASE_URL", database),
            url + "/readyz");
  }

  /** As an editor of the catalog, because the administrator would skip the check of grants. */
  Contender serving(String label, Lake lake) {
    return new Contender(label, jvm, lake.asNew("editor", ""));
  }

  /** Waits until the work that earlier requests left, such as indexing for search, is done. */
  void awaitIdle() {
    String idle =
        """
     select not exists (select from change_pending)
        and not exists (select from change_cursor, change_head where name = 'search' and position < last_position)
        and not exists (select from job where kind = 'index')
     """;
    await("an idle server")
        .atMost(Duration.ofMinutes(5))
        .pollInterval(Duration.ofMillis(500))
        .until(
            () ->
                TestPostgres.connect(database)
                    .withHandle(sql -> sql.select(idle).mapTo(Boolean.class).one()));
  }

  Jvm jvm() {
    return jvm;
  }

  String database() {
    return database;
  }

  @Override
  public String url() {
    return url;
  }

  @Override
  public Path dataDir() {
    return dataDir;
  }

  @Override
  public void close() {
    if (jvmFlags.contains("StartFlightRecording")) {
      // Tarn halts the JVM when it has stopped, which would cut short a dump on exit.
      jvm.dumpFlightRecording(Plan.OUTPUT.resolve(name + ".jfr"));
    }
    jvm.close();
  }
}
