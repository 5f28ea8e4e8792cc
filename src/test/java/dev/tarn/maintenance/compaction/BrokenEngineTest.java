package dev.tarn.maintenance.compaction;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.Uninterruptibles;
import com.sun.net.httpserver.HttpServer;
import dev.tarn.db.StartupException;
import dev.tarn.testing.Api;
import dev.tarn.testing.Lake;
import dev.tarn.testing.TestPostgres;
import dev.tarn.testing.TestServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** An address that does not behave as a Trino. TrinoIT has the real one. */
class BrokenEngineTest {
  private static final String T = Lake.TABLES + "/t";
  private static final String SECRET = "k:hunter2";

  @Test
  void anEngineThatHangsRefusesOrIsDownShowsInTheRunsAndHoldsUpNothingElse() throws IOException {
    CountDownLatch called = new CountDownLatch(1);
    CountDownLatch answer = new CountDownLatch(1);
    HttpServer engine =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    engine.createContext(
        "/",
        exchange -> {
          called.countDown();
          Uninterruptibles.awaitUninterruptibly(answer);
          byte[] body = ("Go away, " + SECRET).getBytes(UTF_8);
          exchange.sendResponseHeaders(403, body.length);
          exchange.getResponseBody().write(body);
          exchange.close();
        });
    engine.start();
    String url = "jdbc:trino://127.0.0.1:" + engine.getAddress().getPort();
    // The table is maintained, and at rest, before the server has an engine.
    TestServer first = new TestServer(TestPostgres.newDatabase());
    Lake before = first.newLocalLake();
    Table table = before.newTable("t");
    for (int i = 0; i < 5; i++) {
      Lake.append(table);
    }
    before.tarn().send("PUT", T + "/maintenance", "{`enabled`:true}").ok();
    assertThat(before.tarn().post(T + ":maintain", "{}").ok().text()).doesNotContain("COMPACT");
    first.close();
    try (TestServer server =
        first.sibling("--trino-url= " + url + "/?extraCredentials=" + SECRET)) {
      Lake lake = before.on(server);
      await().atMost(Duration.ofMinutes(1)).until(() -> called.getCount() == 0);

      lake.tarn().send("PUT", T + "/retention", "{`keepSnapshots`:1}").ok();
      await()
          .atMost(Duration.ofSeconds(25))
          .until(() -> runs(lake).text().contains("EXPIRE_SNAPSHOTS"));
      assertThat(runs(lake).text()).doesNotContain("COMPACT");

      answer.countDown();
      await().atMost(Duration.ofMinutes(1)).until(() -> runs(lake).text().contains("COMPACT"));
      assertThat(runs(lake).text()).contains(url, "Go away, ***").doesNotContain("hunter2");

      engine.stop(0);
      Api.Response planned = lake.tarn().post(T + ":maintain", "{`dryRun`:true}").ok();
      assertThat(planned.text()).contains("5 small files and 0 delete files in the table");
      Api.Response tried = lake.tarn().post(T + ":maintain", "{}").ok();
      assertThat(tried.json().findValuesAsText("error"))
          .anyMatch(error -> error.contains("Connection refused"));
    } finally {
      answer.countDown();
      engine.stop(0);
    }
  }

  private static Api.Response runs(Lake lake) {
    return lake.tarn().get(T + "/maintenance/runs").ok();
  }

  @ParameterizedTest
  @CsvSource({
    "http://127.0.0.1:1?password=hunter2, write it as jdbc:trino://",
    "jdbc:postgresql://127.0.0.1:1/db?password=hunter2, write it as jdbc:trino://",
    "jdbc:trino://me:hunter2@127.0.0.1:1, write it as jdbc:trino://",
    "jdbc:trino://127.0.0.1:1?password=hunter2, TLS/SSL is required",
    "jdbc:trino://127.0.0.1:1?SSL=true&password=a&hunter2, parameter number 3",
    "jdbc:trino://127.0.0.1:1?SSL=true&password=a&hunter2=b, parameter number 3",
    "jdbc:trino://127.0.0.1:1?SSL=true&password=%hunter2, parameter number 2",
    "jdbc:trino://127.0.0.1:1?extraCredentials=hunter2, extraCredentials",
    "jdbc:trino://127.0.0.1:99999?password=hunter2, Invalid port"
  })
  void refusesABadUrlAtTheStartWithoutQuotingItsSecrets(String url, String cause) {
    assertThatThrownBy(() -> TrinoUrl.parse(url))
        .isInstanceOf(StartupException.class)
        .hasMessageContaining(cause)
        .satisfies(e -> assertThat(Throwables.getStackTraceAsString(e)).doesNotContain("hunter2"));
  }
}
