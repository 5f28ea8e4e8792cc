package dev.tarn.http;

import static dev.tarn.testing.Deployment.GOOGLE;
import static dev.tarn.testing.Lake.TABLES;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.tarn.testing.Api;
import dev.tarn.testing.Lake;
import dev.tarn.testing.Scratch;
import dev.tarn.testing.TestServer;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * What is slow or greedy holds up only itself. These check the order of events, not their speed.
 */
@Tag("slow")
class OverloadTest {
  private final TestServer server = TestServer.shared();

  @AfterEach
  void resetGoogle() {
    GOOGLE.reset();
  }

  @Test
  void holdsOneCallerToTheRateLimitAndAppliesNothingThatItRefuses() {
    Lake lake = server.newLocalLake();
    Lake other = lake.asNew("viewer", "");
    try (TestServer limited = server.sibling("--rate-limit=3")) {
      List<Api.Response> replies =
          Scratch.inParallel(
              40,
              i ->
                  lake.on(limited)
                      .api()
                      .post("/namespaces", Map.of("namespace", List.of("ns", "n" + i))));

      List<Api.Response> refused = replies.stream().filter(reply -> reply.status() != 200).toList();
      assertThat(refused)
          .isNotEmpty()
          .allSatisfy(
              reply ->
                  assertThat(reply.refused(429, "3 requests a second").header("Retry-After"))
                      .isEqualTo("1"));
      assertThat(other.on(limited).api().get("/namespaces?parent=ns").ok().json().get("namespaces"))
          .hasSize(40 - refused.size());
    }
  }

  @Test
  void aSlowBucketDoesNotStallAnotherCatalog() {
    Lake slow = server.newBucketLake();
    Lake other = server.newLocalLake();
    slow.create("warm");
    GOOGLE.setStorageLatency(Duration.ofSeconds(6));
    AtomicInteger sent = new AtomicInteger();
    AtomicInteger answered = new AtomicInteger();
    // More requests than the server has threads.
    CompletableFuture<List<Integer>> stuck =
        CompletableFuture.supplyAsync(
            () ->
                Scratch.inParallel(
                    600,
                    i -> {
                      sent.incrementAndGet();
                      int status = slow.api().post(TABLES, Lake.table("t" + i)).status();
                      answered.incrementAndGet();
                      return status;
                    }));
    await().atMost(Duration.ofSeconds(30)).until(() -> sent.get() == 600);
    Uninterruptibles.sleepUninterruptibly(Duration.ofSeconds(2));

    other.create("t");
    other.setProperty("t", "k", "v").ok();
    slow.load("warm").ok();

    assertThat(answered).as("slow requests that were answered first").hasValueLessThan(65);
    GOOGLE.reset();
    List<Integer> statuses = stuck.join();
    assertThat(statuses).isSubsetOf(200, 429);
    assertThat(slow.api().get(TABLES).json().get("identifiers"))
        .hasSize(1 + Collections.frequency(statuses, 200));
  }

  @Test
  void aCallerWithNoRoleCannotHoldUpACatalogWithStalledRequests() throws IOException {
    Lake lake = server.newLocalLake();
    lake.create("t");
    URI url = URI.create(lake.api().base() + TABLES + "/t");
    String head =
        "POST %s HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer %s\r\nContent-Length: 100\r\n\r\n{"
            .formatted(url.getRawPath(), server.newAccount().secret());
    List<Socket> stalled = new ArrayList<>();
    try {
      while (stalled.size() < 100) {
        stalled.add(new Socket(url.getHost(), url.getPort()));
        stalled.get(stalled.size() - 1).getOutputStream().write(head.getBytes(UTF_8));
      }
      Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(500));

      lake.setProperty("t", "k", "v".repeat(100_000)).ok();
    } finally {
      for (Socket socket : stalled) {
        socket.close();
      }
    }
  }

  @Test
  void aLargePurgeDoesNotStarveRequests() {
    Lake lake = server.newBucketLake();
    Table table = lake.newTable("large");
    var append = table.newFastAppend();
    IntStream.range(0, 3000)
        .forEach(
            i ->
                append.appendFile(
                    Lake.dataFile(lake.write(table.location() + "/data/" + i + ".parquet", "x"))));
    append.commit();
    GOOGLE.setStorageLatency(Duration.ofMillis(60));

    lake.api().delete(TABLES + "/large?purgeRequested=true").ok();
    lake.create("small");
    IntStream.range(0, 10).forEach(i -> lake.setProperty("small", "n", "" + i).ok());

    assertThat(lake.filesUnder(table.location()))
        .as("files that the purge had yet to reach")
        .isNotEmpty();
    GOOGLE.reset();
    await().atMost(Duration.ofSeconds(90)).until(() -> lake.filesUnder(table.location()).isEmpty());
  }
}
