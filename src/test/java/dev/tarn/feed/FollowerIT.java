package dev.tarn.feed;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.tarn.concurrent.Threads;
import dev.tarn.testing.Api;
import dev.tarn.testing.Deployment;
import dev.tarn.testing.Lake;
import dev.tarn.testing.Scratch;
import dev.tarn.testing.TarnProcess;
import dev.tarn.testing.TestPostgres;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/**
 * A follower of many writers, while the processes that serve them all are killed in turn. To go
 * through PgBouncer, give its URL as {@code -Dfollower.database}.
 */
class FollowerIT {
  private static final int WRITERS = 16;
  private static final Duration PATIENCE = Duration.ofMinutes(2);

  private final Path dataDir = Scratch.folder();
  private final String database =
      System.getProperty("follower.database", TestPostgres.newDatabase());
  private final AtomicReferenceArray<Lake> lakes = new AtomicReferenceArray<>(2);
  private final AtomicInteger acknowledged = new AtomicInteger();
  private final List<JsonNode> seen = Collections.synchronizedList(new ArrayList<>());
  private volatile boolean writing = true;
  private volatile boolean following = true;

  @Test
  void missesNoChangeAndSeesNoneTwiceThroughAKillOfEachProcess() {
    List<TarnProcess> processes = new ArrayList<>(Scratch.inParallel(2, unused -> serve()));
    ExecutorService threads = Executors.newCachedThreadPool();
    try {
      Lake lake = processes.get(0).newLocalLake();
      Lake viewer = lake.asNew("viewer", "/namespaces/ns");
      IntStream.range(0, 2).forEach(i -> lakes.set(i, lake.on(new Address(processes.get(i)))));
      IntStream.range(0, WRITERS).forEach(writer -> lake.create("t" + writer));
      var follower = CompletableFuture.runAsync(() -> follow(viewer.token()), threads);
      List<CompletableFuture<Void>> writers =
          IntStream.range(0, WRITERS)
              .mapToObj(writer -> CompletableFuture.runAsync(() -> write(writer), threads))
              .toList();

      awaitCommits();
      processes.get(0).killHard();
      processes.set(0, serve());
      lakes.set(0, lake.on(new Address(processes.get(0))));
      awaitCommits();
      processes.get(1).killHard();
      awaitCommits();
      writing = false;
      Threads.joinAll(writers);
      following = false;
      Threads.join(follower);

      assertThat(seen.size()).isGreaterThan(acknowledged.get());
      assertThat(seen.stream().map(change -> Instant.parse(change.get("time").asText())))
          .isSorted();
      for (int writer = 0; writer < WRITERS; writer++) {
        String table = "t" + writer;
        // Each commit adds a property, so the table itself says how many there were.
        long commits =
            lakes
                .get(0)
                .load(table)
                .ok()
                .json()
                .at("/metadata/properties")
                .propertyStream()
                .filter(property -> property.getKey().startsWith("commit-"))
                .count();
        assertThat(
                seen.stream()
                    .filter(change -> change.get("name").asText().equals(table))
                    .map(change -> change.get("version").asLong()))
            .as(table)
            .containsExactlyElementsOf(LongStream.rangeClosed(1, 1 + commits).boxed().toList());
      }
      System.out.printf(
          "The follower saw %d changes; %d commits were acknowledged.%n",
          seen.size(), acknowledged.get());
    } finally {
      writing = false;
      following = false;
      threads.shutdownNow();
      processes.forEach(TarnProcess::killHard);
    }
  }

  /** Where a process listens, without reading its output for each request. */
  private record Address(String url, Path dataDir) implements Deployment {
    Address(TarnProcess process) {
      this(process.url(), process.dataDir());
    }
  }

  private TarnProcess serve() {
    return TarnProcess.serve(dataDir, "--database-url=" + database);
  }

  private void awaitCommits() {
    int goal = acknowledged.get() + 60;
    await().atMost(PATIENCE).until(() -> acknowledged.get() >= goal);
  }

  private void write(int writer) {
    for (int i = 0; writing; i++) {
      String key = "commit-" + i;
      call(writer + i, lake -> lake.setProperty("t" + writer, key, "v"))
          .filter(answer -> answer.status() == 200)
          .ifPresent(answer -> acknowledged.incrementAndGet());
      // Leaves the machine some room to start a process.
      Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(200));
    }
  }

  /** Asks the processes in turn, until one that is asked after the last write has nothing more. */
  private void follow(String token) {
    String cursor = "";
    for (int turn = 0; ; turn++) {
      boolean isLast = !following;
      String query = "/changes?wait=500ms&after=" + cursor;
      Optional<JsonNode> page =
          call(turn, lake -> lake.as(token).tarn().get(query)).map(answer -> answer.ok().json());
      if (page.isPresent()) {
        page.get().get("changes").forEach(seen::add);
        cursor = page.get().get("next").asText();
      }
      if (isLast && page.isPresent() && page.get().get("changes").isEmpty()) {
        return;
      }
    }
  }

  /** Empty if the process is dead, or dies before it has answered. */
  private Optional<Api.Response> call(int turn, Function<Lake, Api.Response> request) {
    try {
      return Optional.of(request.apply(lakes.get(turn % 2)));
    } catch (RuntimeException e) {
      assertThat(e).hasCauseInstanceOf(IOException.class);
      return Optional.empty();
    }
  }
}
