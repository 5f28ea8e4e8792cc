package dev.tarn.faults.cluster;

import static org.awaitility.Awaitility.await;

import dev.tarn.db.DatabaseUrl;
import dev.tarn.db.EmbeddedPostgres;
import dev.tarn.testing.Deployment;
import dev.tarn.testing.PostgresProxy;
import dev.tarn.testing.Scratch;
import dev.tarn.testing.TarnProcess;
import dev.tarn.testing.TestServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.stream.Stream;

/** Two Tarn processes on one Postgres, and a third server that only the checker reads through. */
public final class Cluster implements AutoCloseable {
  private static final int DOWN = 0;

  /** Shorter than a round, so that files are deleted while writers commit. */
  private static final String DELETION_DELAY = "--deletion-delay=1s";

  /** A process that is soon killed never repays the optimising compiler. */
  private static final String JAVA_OPTS = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Xmx512m";

  private final Path folder = Scratch.folder();
  private final EmbeddedPostgres postgres = Scratch.closeAtExit(EmbeddedPostgres.start(folder));
  private final TarnProcess[] tarns = new TarnProcess[2];
  private final AtomicIntegerArray ports = new AtomicIntegerArray(2);
  private final String databaseUrl;
  private final PostgresProxy proxy;
  private final TestServer cold;

  public Cluster() {
    DatabaseUrl url = postgres.url();
    int port = url.dataSource().getPortNumbers()[0];
    databaseUrl =
        "postgres://%s:%s@127.0.0.1:%d/postgres?sslmode=disable"
            .formatted(url.user(), url.password(), port);
    proxy = new PostgresProxy(port);
    cold = new TestServer(databaseUrl, DELETION_DELAY);
    launch(0);
    launch(1);
    admit(0);
    admit(1);
  }

  /** It takes no writer's commit, so it has to read their metadata files from the bucket. */
  public TestServer coldServer() {
    return cold;
  }

  PostgresProxy databaseLink() {
    return proxy;
  }

  /** The port of that process or, while it is down, of the other. */
  public int portOf(int tarn) {
    int port = ports.get(tarn);
    return port == DOWN ? ports.get(1 - tarn) : port;
  }

  void killAndRestartTarn(int tarn) {
    ports.set(tarn, DOWN);
    tarns[tarn].killHard();
    launch(tarn);
    admit(tarn);
  }

  void killAndRestartPostgres() {
    Path pidFile = folder.resolve("data-17/postmaster.pid");
    long pid = Long.parseLong(Scratch.unchecked(() -> Files.readAllLines(pidFile)).get(0));
    ProcessHandle postmaster = ProcessHandle.of(pid).orElseThrow();
    Stream.concat(Stream.of(postmaster), postmaster.children())
        .toList()
        .forEach(ProcessHandle::destroyForcibly);
    await().atMost(Duration.ofSeconds(30)).until(() -> !postmaster.isAlive());
    // Postgres refuses to start while a dying backend holds the old shared memory.
    await()
        .atMost(Duration.ofSeconds(60))
        .ignoreException(UncheckedIOException.class)
        .untilAsserted(postgres::keepRunning);
  }

  private void launch(int tarn) {
    List<String> arguments = new ArrayList<>(List.of("serve", "--port=0", DELETION_DELAY));
    arguments.add("--database-url=" + proxy.proxied(databaseUrl));
    arguments.addAll(Deployment.GOOGLE_FLAGS);
    tarns[tarn] = new TarnProcess(cold.dataDir(), Map.of("JAVA_OPTS", JAVA_OPTS), arguments);
  }

  private void admit(int tarn) {
    ports.set(tarn, URI.create(tarns[tarn].awaitReady().url()).getPort());
  }

  @Override
  public void close() throws IOException {
    Stream.of(tarns).forEach(TarnProcess::killHard);
    cold.close();
    proxy.close();
  }
}
