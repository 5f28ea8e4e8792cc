package dev.tarn.faults;

import dev.tarn.faults.check.Checker;
import dev.tarn.faults.check.History;
import dev.tarn.faults.check.Violation;
import dev.tarn.faults.cluster.Cluster;
import dev.tarn.faults.cluster.Injector;
import dev.tarn.testing.Lake;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

/** Teams of writers, half of each version, that play and check round after round. */
final class Workload implements AutoCloseable {
  private static final int TEAMS = 3;
  private static final int WRITERS_IN_TEAM = 6;

  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final List<List<Writer>> teams = new ArrayList<>();
  private final List<CompletableFuture<Void>> playing = new ArrayList<>();
  private final Queue<Violation> violations = new ConcurrentLinkedQueue<>();
  private final AtomicInteger rounds = new AtomicInteger();
  private final Inspector inspector;
  private final Maintenance maintenance;
  private final Tally tally;
  private volatile boolean stopping;

  Workload(Cluster cluster, Injector injector, Tally tally) {
    this.tally = tally;
    Lake lake = cluster.coldServer().newBucketLake();
    inspector = new Inspector(lake, new Records(cluster.coldServer().database()));
    maintenance = new Maintenance(cluster, lake, threads, tally);
    for (int i = 0; i < TEAMS; i++) {
      teams.add(
          IntStream.range(0, WRITERS_IN_TEAM)
              .mapToObj(n -> new Writer(n % 2 == 0, lake, cluster, injector, tally))
              .toList());
    }
  }

  void start(long seed, int maxRounds) {
    for (List<Writer> team : teams) {
      playing.add(CompletableFuture.runAsync(() -> play(team, seed, maxRounds), threads));
    }
  }

  private void play(List<Writer> team, long seed, int maxRounds) {
    for (int n = rounds.getAndIncrement();
        n < maxRounds && !stopping;
        n = rounds.getAndIncrement()) {
      History history = new Round(seed, n, team, maintenance, tally).play(inspector);
      violations.addAll(Checker.check(history));
      tally.checked(history);
    }
  }

  /** Whether there is a violation, or a team has crashed or run out of rounds. */
  boolean hasFailed() {
    return !violations.isEmpty() || playing.stream().anyMatch(CompletableFuture::isDone);
  }

  /** Lets the rounds in play end, so that every commit is checked. */
  List<Violation> finish() {
    stopping = true;
    playing.forEach(team -> team.orTimeout(3, TimeUnit.MINUTES).join());
    return List.copyOf(violations);
  }

  @Override
  public void close() throws IOException {
    stopping = true;
    threads.shutdownNow();
    for (List<Writer> team : teams) {
      for (Writer writer : team) {
        writer.close();
      }
    }
  }
}
