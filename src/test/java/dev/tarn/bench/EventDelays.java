package dev.tarn.bench;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Stopwatch;
import com.google.common.math.Quantiles;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.tarn.bench.Row.Target;
import dev.tarn.testing.Api;
import dev.tarn.testing.Lake;
import dev.tarn.testing.Receiver;
import dev.tarn.testing.Receiver.Endpoint;
import dev.tarn.testing.Scratch;
import dev.tarn.testing.TestPostgres;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;

/** How long after its commit a change reaches a follower on another process, and a webhook. */
record EventDelays(Plan plan) {
  List<Row> measure() {
    String database = TestPostgres.newDatabase();
    ExecutorService listeners = Executors.newCachedThreadPool();
    try (Receiver receiver = new Receiver();
        PackagedTarn writing =
            new PackagedTarn("events-writing", plan.jvm(), database, receiver.allowance())) {
      Lake lake = writing.newLocalLake();
      lake.create("t");
      Endpoint endpoint = receiver.newEndpoint();
      List<Row> rows = new ArrayList<>();
      try (PackagedTarn reading = new PackagedTarn("events-reading", plan.jvm(), database)) {
        Api feed = lake.asNew("viewer", "").on(reading).tarn();
        AtomicReference<String> cursor =
            new AtomicReference<>(feed.get("/changes?after=now").ok().at("/next"));
        rows.add(
            row(
                "From a commit to a follower on another process",
                lake,
                listeners,
                () -> {
                  Api.Response page = feed.get("/changes?wait=30s&after=" + cursor.get()).ok();
                  cursor.set(page.at("/next"));
                  return page.json().at("/changes/0");
                }));
      }
      endpoint.subscribe(lake);
      rows.add(
          row(
              "From a commit to a webhook's receiver",
              lake,
              listeners,
              () -> endpoint.events.take().get("data")));
      return rows;
    } finally {
      listeners.shutdownNow();
    }
  }

  private Row row(
      String work, Lake lake, ExecutorService listeners, Callable<JsonNode> nextChange) {
    medianDelay(lake, listeners, nextChange, plan.prime());
    List<Double> turns = new ArrayList<>();
    for (int turn = 0; turn < plan.turns(); turn++) {
      turns.add(medianDelay(lake, listeners, nextChange, plan.duration()));
    }
    return new Row(work, "ms", List.of(new Series("Tarn", turns)), Target.atMost(200));
  }

  /** Times each commit from before it is sent, so the delay includes the commit itself. */
  private static double medianDelay(
      Lake lake, ExecutorService listeners, Callable<JsonNode> nextChange, Duration length) {
    List<Double> millis = new ArrayList<>();
    Stopwatch turn = Stopwatch.createStarted();
    do {
      var arrival =
          listeners.submit(
              () -> {
                assertThat(nextChange.call().path("type").asText()).isEqualTo("table.commit");
                return System.nanoTime();
              });
      // A random pause keeps the commits out of step with the servers' timers.
      Uninterruptibles.sleepUninterruptibly(
          Duration.ofMillis(ThreadLocalRandom.current().nextInt(20, 120)));
      long sent = System.nanoTime();
      lake.setProperty("t", "sent", Long.toString(sent)).ok();
      millis.add((Scratch.unchecked(() -> arrival.get(1, TimeUnit.MINUTES)) - sent) / 1e6);
    } while (turn.elapsed().compareTo(length) < 0);
    return Quantiles.median().compute(millis);
  }
}
