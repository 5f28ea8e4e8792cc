package dev.tarn;

import static dev.tarn.testing.Lake.TABLES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.tarn.testing.Api;
import dev.tarn.testing.Bucket;
import dev.tarn.testing.DebianPostgres;
import dev.tarn.testing.Lake;
import dev.tarn.testing.PostgresProxy;
import dev.tarn.testing.Scratch;
import dev.tarn.testing.TestPostgres;
import dev.tarn.testing.TestServer;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Two regions, PgBouncer and restarts, on Debian's Postgres. */
@Tag("replication")
class ReplicationIT {
  private final Deque<AutoCloseable> started = new ArrayDeque<>();
  private final DebianPostgres usDatabase = own(DebianPostgres.startPrimary());

  private <T extends AutoCloseable> T own(T part) {
    started.push(part);
    return part;
  }

  @AfterEach
  void stop() throws Exception {
    for (AutoCloseable part : started) {
      part.close();
    }
  }

  /**
   * Writers that each set properties of their own, at whichever server takes them, until told to
   * stop.
   */
  private static final class Writers {
    final Map<String, Instant> acknowledged = new ConcurrentHashMap<>();
    final Set<String> refused = ConcurrentHashMap.newKeySet();
    final Queue<Api.Response> failures = new ConcurrentLinkedQueue<>();
    final AtomicBoolean stop = new AtomicBoolean();
    final CompletableFuture<?> done;

    Writers(Lake... lakes) {
      done =
          CompletableFuture.runAsync(() -> Scratch.inParallel(4, writer -> write(writer, lakes)));
      awaitMore();
    }

    private int write(int writer, Lake... lakes) {
      int at = writer % lakes.length;
      for (int n = 0; n < 20_000 && !stop.get(); n++) {
        String key = writer + "-" + n;
        Api.Response reply = lakes[at].setProperty("t", key, "v");
        if (reply.status() == 200) {
          acknowledged.put(key, Instant.now());
        } else if (reply.status() == 421) {
          refused.add(key);
          at = (at + 1) % lakes.length;
          Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(10));
        } else {
          failures.add(reply);
        }
      }
      return at;
    }

    void awaitMore() {
      int target = acknowledged.size() + 50;
      await().atMost(Duration.ofSeconds(60)).until(() -> acknowledged.size() >= target);
    }

    void finishAndCheck(Lake lake) {
      awaitMore();
      stop.set(true);
      done.join();
      List<String> stored =
          lake.load("t")
              .ok()
              .json()
              .at("/metadata/properties")
              .propertyStream()
              .map(Map.Entry::getKey)
              .toList();
      assertThat(stored).containsAll(acknowledged.keySet()).noneMatch(refused::contains);
    }

    Duration longestPause() {
      List<Instant> times = acknowledged.values().stream().sorted().toList();
      return IntStream.range(1, times.size())
          .mapToObj(i -> Duration.between(times.get(i - 1), times.get(i)))
          .max(Comparator.naturalOrder())
          .orElseThrow();
    }
  }

  private record TwoRegions(Lake us, Lake eu, DebianPostgres euDatabase) {}

  private TwoRegions startTwoRegions() {
    new TestServer(usDatabase.url(), "--region=us").close();
    DebianPostgres euDatabase = own(usDatabase.startStandby());
    TestServer us =
        own(
            new TestServer(
                usDatabase.url(),
                "--region=us",
                "--peer-region=eu",
                "--peer-database-url=" + euDatabase.url()));
    TestServer eu =
        own(
            new TestServer(
                euDatabase.url(),
                "--region=eu",
                "--peer-region=us",
                "--peer-database-url=" + usDatabase.url()));
    Lake lake = us.newBucketLake();
    lake.create("t");
    Lake copy = lake.on(eu).as(eu.token());
    await().until(() -> copy.load("t").status() == 200);
    return new TwoRegions(lake, copy, euDatabase);
  }

  private static Api.Response failOver(Lake at, String more) {
    return at.server()
        .catalogs("p")
        .post("/" + at.id() + ":failover", "{`primaryReplica`:`eu`" + more + "}");
  }

  private static String replicas(Lake at) {
    return at.server()
        .catalogs("p")
        .get("/" + at.id())
        .ok()
        .json()
        .get("replicas")
        .toString()
        .replace("\"", "");
  }

  @Test
  void aSoftFailoverUnderLoadLosesNothingAndFencesTheOldPrimary() {
    TwoRegions regions = startTwoRegions();
    Lake us = regions.us();
    Lake eu = regions.eu();
    Api.Response loaded = eu.load("t");
    assertThat(Bucket.vendedIn(loaded).read(loaded.at("/metadata-location"))).isEqualTo(200);
    assertThat(Bucket.vendedIn(loaded).write(loaded.at("/metadata/location") + "/f"))
        .isEqualTo(403);
    eu.setProperty("t", "k", "v").refused(421, "primary region, us");
    assertThat(replicas(eu))
        .isEqualTo("[{region:eu,state:STATE_SECONDARY},{region:us,state:STATE_PRIMARY}]");
    Writers writers = new Writers(us, eu);

    assertThat(failOver(us, ",`validateOnly`:true").ok().at("/replicationTime")).isNotEmpty();
    failOver(eu, ",`conditionalFailoverReplicationTime`:`2020-01-01T00:00:00Z`")
        .refused(400, "us still answers");
    writers.awaitMore();
    failOver(eu, "").ok();

    writers.finishAndCheck(eu);
    assertThat(writers.failures).isEmpty();
    us.setProperty("t", "k", "v").refused(421, "primary region, eu");
    us.api().delete(TABLES + "/t").refused(421);
    us.load("t").refused(421);
    us.server().anonymous().get("/readyz").refused(503, "no longer the primary");
    assertThat(replicas(eu))
        .isEqualTo("[{region:eu,state:STATE_PRIMARY},{region:us,state:STATE_SECONDARY}]");
    System.out.println(
        "A soft failover paused writes for " + writers.longestPause().toMillis() + " ms");
  }

  @Test
  void aHardFailoverNeedsALostPrimaryAndAStandbyThatHasReplayedFarEnough() {
    TwoRegions regions = startTwoRegions();
    Lake eu = regions.eu();
    Instant written = Instant.now();
    failOver(eu, ",`validateOnly`:true").ok();
    usDatabase.close();
    Function<Instant, Api.Response> hard =
        time -> failOver(eu, ",`conditionalFailoverReplicationTime`:`" + time + "`");

    failOver(eu, "").refused(400, "give a replication time");
    hard.apply(Instant.now().plusSeconds(1)).refused(400, "replayed only up to");
    hard.apply(written).ok();

    await().until(() -> eu.setProperty("t", "k", "v").status() == 200);
    usDatabase.start();
    await()
        .atMost(Duration.ofSeconds(60))
        .until(
            () -> {
              Api.Response reply = regions.us().setProperty("t", "k", "stale");
              assertThat(reply.status()).isNotEqualTo(200);
              return reply.status() == 421 && reply.message().contains("primary region, eu");
            });
    regions.euDatabase().close();
    regions
        .us()
        .server()
        .catalogs("p")
        .post(
            "/" + eu.id() + ":failover",
            "{`primaryReplica`:`us`,`conditionalFailoverReplicationTime`:`" + written + "`}")
        .refused(400, "no standby");
  }

  @Test
  void aHardFailoverHoldsTheTablesWhoseCommitsTheStandbyMissed() {
    new TestServer(usDatabase.url(), "--region=us").close();
    DebianPostgres euDatabase = own(usDatabase.startStandby());
    TestServer usServer = region("us", usDatabase.url(), "eu", euDatabase.url());
    Lake us = usServer.newBucketLake();
    us.create("t");
    us.create("quiet");
    TestServer euServer = region("eu", euDatabase.url(), "us", usDatabase.url());
    Lake eu = us.on(euServer).as(euServer.token());
    await().until(() -> eu.load("quiet").status() == 200);
    euDatabase.close();
    us.setProperty("t", "k", "missed").ok();
    usDatabase.close();
    euDatabase.start();
    euServer.restart();

    failOver(eu, ",`conditionalFailoverReplicationTime`:`2020-01-01T00:00:00Z`").ok();

    await().until(() -> eu.setProperty("quiet", "k", "v").status() == 200);
    eu.setProperty("t", "k", "fork").refused(400, "--catch-up");
    String id = eu.load("t").at("/metadata/table-uuid");
    eu.tarn().post("/check/" + id + ":catchUp", "{}").ok();
    assertThat(eu.setProperty("t", "more", "v").ok().at("/metadata/properties/k"))
        .isEqualTo("missed");
  }

  private TestServer region(String name, String database, String peer, String peerDatabase) {
    return own(
        new TestServer(
            database,
            "--region=" + name,
            "--peer-region=" + peer,
            "--peer-database-url=" + peerDatabase));
  }

  private static void awaitReadiness(Lake at, int status) {
    await()
        .atMost(Duration.ofSeconds(30))
        .until(() -> at.server().anonymous().get("/readyz").status() == status);
  }

  private void replicateHeartbeat(DebianPostgres standby, String age) {
    usDatabase.execute("update region set heartbeat = now() - interval '" + age + "'");
    Function<DebianPostgres, String> heartbeat =
        postgres ->
            TestPostgres.connect(postgres.url())
                .withHandle(
                    sql ->
                        sql.select("select heartbeat::text from region").mapTo(String.class).one());
    await().until(() -> heartbeat.apply(standby).equals(heartbeat.apply(usDatabase)));
  }

  @Test
  void aStandbyThatFallsBehindStopsServingWhatWasRevoked() {
    TwoRegions regions = startTwoRegions();
    Lake eu = regions.eu();
    Lake reader = regions.us().asNew("viewer", "").on(eu.server());
    await().until(() -> reader.load("t").status() == 200);
    TestServer us = (TestServer) regions.us().server();
    TestServer euServer = (TestServer) eu.server();
    us.close();

    // A primary on which nothing happens is not ahead, however old its last heartbeat is.
    replicateHeartbeat(regions.euDatabase(), "1 hour");
    euServer.restart();
    reader.load("t").ok();

    replicateHeartbeat(regions.euDatabase(), "31 seconds");
    regions.euDatabase().execute("select pg_wal_replay_pause()");
    usDatabase.execute("delete from role_binding; update region set heartbeat = now()");
    awaitReadiness(eu, 503);
    reader.load("t").refused(503, "behind", "replication");
    regions.euDatabase().execute("select pg_wal_replay_resume()");
    awaitReadiness(eu, 200);
    reader.load("t").refused(404);

    // Reads outlast a lost primary for a while.
    replicateHeartbeat(regions.euDatabase(), "14 minutes");
    usDatabase.close();
    euServer.restart();
    eu.load("t").ok();
    usDatabase.start();
    replicateHeartbeat(regions.euDatabase(), "16 minutes");
    usDatabase.close();
    awaitReadiness(eu, 503);
    eu.load("t").refused(503, "behind");
    own(new TestServer(regions.euDatabase().url()))
        .anonymous()
        .get("/readyz")
        .refused(503, "behind");

    // It can still take over, and so can one whose failover died right after the promotion.
    regions.euDatabase().execute("select pg_promote()");
    failOver(eu, ",`conditionalFailoverReplicationTime`:`2020-01-01T00:00:00Z`").ok();
    await().until(() -> eu.setProperty("t", "k", "v").status() == 200);
    awaitReadiness(eu, 200);
  }

  @Test
  void aPrimaryThatCannotReachItsPeerTakesNoWriteAfterARestartUntilItIsToldTo() {
    new TestServer(usDatabase.url(), "--region=us").close();
    DebianPostgres euDatabase = own(usDatabase.startStandby());
    PostgresProxy toUs = own(new PostgresProxy(usDatabase.port()));
    PostgresProxy toEu = own(new PostgresProxy(euDatabase.port()));
    TestServer server =
        region("us", toUs.proxied(usDatabase.url()), "eu", toEu.proxied(euDatabase.url()));
    Lake us = server.newBucketLake();
    us.create("t");
    Runnable tell =
        () -> {
          server.catalogs("p").post("/" + us.id() + ":failover", "{`primaryReplica`:`us`}").ok();
          await().until(() -> us.setProperty("t", "k", Scratch.unique("v")).status() == 200);
        };

    // Losing the standby alone stops nothing, not even a process that joins the others.
    toEu.setDown(true);
    try (TestServer sibling = server.sibling()) {
      await().until(() -> us.on(sibling).setProperty("t", "k", "sibling").status() == 200);
    }
    us.setProperty("t", "k", "alone").ok();

    server.restart();
    us.setProperty("t", "k", "restarted").refused(421, "has not heard", "--primary-replica us");
    Api.Response loaded = us.load("t").ok();
    assertThat(Bucket.vendedIn(loaded).write(loaded.at("/metadata/location") + "/f"))
        .isEqualTo(403);
    tell.run();

    toUs.setDown(true);
    Uninterruptibles.sleepUninterruptibly(Duration.ofSeconds(2));
    toUs.setDown(false);
    us.setProperty("t", "k", "cut off").refused(421, "has not heard");
    toEu.setDown(false);
    await().until(() -> us.setProperty("t", "k", "heard").status() == 200);

    toEu.setDown(true);
    Lake eu = us.on(region("eu", euDatabase.url(), "us", usDatabase.url()));
    Lake euAdmin = eu.as(eu.server().token());
    usDatabase.close();
    failOver(euAdmin, ",`conditionalFailoverReplicationTime`:`2020-01-01T00:00:00Z`").ok();
    usDatabase.start();
    await().until(() -> euAdmin.setProperty("t", "k", "new").status() == 200);
    us.setProperty("t", "k", "stale").refused(421);
    server.restart();
    us.setProperty("t", "k", "stale").refused(421);
    // The database itself refuses, whatever a process believes.
    String fenced =
        TestPostgres.connect(usDatabase.url())
            .withHandle(sql -> sql.select("select begin_write('us')").mapTo(String.class).one());
    assertThat(fenced).isNotNull();
    toEu.setDown(false);
    server.catalogs("p").post("/" + us.id() + ":failover", "{`primaryReplica`:`us`}").refused(400);
    awaitReadiness(us, 503);
  }

  @Test
  void twoProcessesBehindPgBouncerRideOutARestartOfPostgres() throws IOException {
    int port = DebianPostgres.freePort();
    Path config =
        Scratch.file(
            """
            [databases]
            postgres = host=127.0.0.1 port=%d user=tarn
            [pgbouncer]
            listen_addr = 127.0.0.1
            listen_port = %d
            unix_socket_dir =
            auth_type = any
            pool_mode = transaction
            default_pool_size = 4
            server_login_retry = 1
            ignore_startup_parameters = extra_float_digits
            """
                .formatted(usDatabase.port(), port));
    Process bouncer =
        DebianPostgres.unprivileged("/usr/sbin/pgbouncer", config.toString())
            .redirectOutput(Scratch.file("").toFile())
            .start();
    own(bouncer::destroyForcibly);
    String url = "postgres://tarn@127.0.0.1:" + port + "/postgres?prepareThreshold=0";
    await()
        .ignoreExceptions()
        .until(
            () ->
                TestPostgres.connect(url)
                    .withHandle(sql -> sql.select("select true").mapTo(Boolean.class).one()));
    TestServer first = own(new TestServer(url));
    Lake lake = first.newLocalLake();
    lake.create("t");
    Writers writers = new Writers(lake, lake.on(own(first.sibling())));
    assertThat(writers.failures).isEmpty();

    usDatabase.close();
    usDatabase.start();

    writers.finishAndCheck(lake);
    assertThat(writers.failures).allMatch(reply -> reply.status() == 500);
    lake.api().delete(TABLES + "/t?purgeRequested=true").ok();
    await()
        .atMost(Duration.ofSeconds(60))
        .until(() -> lake.files().size() <= writers.failures.size());
  }

  @Test
  void followsAPromotedStandbyThatItsUrlAlsoNames() {
    new TestServer(usDatabase.url()).close();
    DebianPostgres standby = own(usDatabase.startStandby());
    usDatabase.execute("alter system set synchronous_standby_names = '*'");
    usDatabase.execute("select pg_reload_conf()");
    String url =
        "jdbc:postgresql://127.0.0.1:%d,127.0.0.1:%d/postgres?user=tarn&targetServerType=primary&hostRecheckSeconds=1";
    Lake lake =
        own(new TestServer(url.formatted(usDatabase.port(), standby.port()))).newLocalLake();
    lake.create("t");
    Writers writers = new Writers(lake);

    usDatabase.close();
    standby.execute("select pg_promote()");

    writers.finishAndCheck(lake);
  }
}
