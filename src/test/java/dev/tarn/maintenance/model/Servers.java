package dev.tarn.maintenance.model;

import static dev.tarn.testing.Lake.TABLES;
import static org.awaitility.Awaitility.await;

import dev.tarn.testing.Deployment;
import dev.tarn.testing.Lake;
import dev.tarn.testing.Scratch;
import dev.tarn.testing.TarnProcess;
import dev.tarn.testing.TestPostgres;
import dev.tarn.testing.TestServer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jdbi.v3.core.Jdbi;

/** Two servers on one Postgres, which delete without delay. */
sealed interface Servers extends AutoCloseable {
  List<? extends Deployment> both();

  /** Runs expiry and collection of the table. Returns the server's complaint, if it has one. */
  Optional<String> maintain(Lake lake, String table, Policy policy);

  @Override
  void close();

  /** The code under test. */
  record Current(List<TestServer> both) implements Servers {
    static Current start() {
      TestServer first = new TestServer(TestPostgres.newDatabase(), "--deletion-delay=0s");
      return new Current(List.of(first, first.sibling()));
    }

    @Override
    public Optional<String> maintain(Lake lake, String table, Policy policy) {
      var reply = lake.tarn().post(TABLES + "/" + table + ":maintain", "{}");
      boolean succeeded =
          reply.status() == 200
              && reply.json().get("done").asBoolean()
              && reply.json().findValuesAsText("error").stream().allMatch(String::isEmpty);
      return succeeded ? Optional.empty() : Optional.of(reply.text());
    }

    @Override
    public void close() {
      both.forEach(TestServer::close);
    }
  }

  /** A build from before the collector, which the model must find fault with. */
  record Earlier(List<TarnProcess> both, Jdbi database) implements Servers {
    private static final String ALL_APPLIED =
        """
        select not exists (select from retention_policy
          where due_at <= now() or due_at > now() + interval '2 minutes')
        """;

    static Earlier start(Path launcher) {
      String database = TestPostgres.newDatabase();
      Path dataDir = Scratch.folder();
      List<String> arguments =
          new ArrayList<>(List.of("serve", "--port=0", "--database-url=" + database));
      arguments.addAll(Deployment.GOOGLE_FLAGS);
      Map<String, String> quickStart = Map.of("JAVA_OPTS", "-XX:TieredStopAtLevel=1");
      return new Earlier(
          List.of(
              new TarnProcess(launcher, dataDir, quickStart, arguments).awaitReady(),
              new TarnProcess(launcher, dataDir, quickStart, arguments).awaitReady()),
          TestPostgres.connect(database));
    }

    /** Such a build has no route for this, but a policy that is set again is due at once. */
    @Override
    public Optional<String> maintain(Lake lake, String table, Policy policy) {
      policy.setOn(lake, table);
      await()
          .until(
              () -> database.withHandle(sql -> sql.select(ALL_APPLIED).mapTo(Boolean.class).one()));
      return Optional.empty();
    }

    @Override
    public void close() {
      both.forEach(TarnProcess::close);
    }
  }
}
