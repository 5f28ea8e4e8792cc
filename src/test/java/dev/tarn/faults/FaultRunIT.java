package dev.tarn.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.tarn.faults.check.Violation;
import dev.tarn.faults.cluster.Cluster;
import dev.tarn.faults.cluster.Fault;
import dev.tarn.faults.cluster.Injector;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.Test;

/** Real clients commit while everything under them fails. See docs/fault-testing.md. */
class FaultRunIT {
  private static final long SEED = Long.getLong("faults.seed", 1);
  private static final int COMMITS = Integer.getInteger("faults.commits", 300);
  private static final int FAULTS = Integer.getInteger("faults.count", Fault.DECK);

  /** Several times what a sound run needs. */
  private static final int MAX_ROUNDS = COMMITS / 20 + 50 * FAULTS;

  private static final Duration MAX_TIME = Duration.ofSeconds(60 + COMMITS / 40 + 10L * FAULTS);

  private final Tally tally = new Tally();

  @Test
  void keepsItsPromisesThroughEveryFault() throws IOException {
    System.out.printf(
        "Fault run: -Dfaults.seed=%d -Dfaults.commits=%d -Dfaults.count=%d%n",
        SEED, COMMITS, FAULTS);
    try (Cluster cluster = new Cluster()) {
      Random random = new Random(SEED);
      List<Fault> schedule = Fault.schedule(random, FAULTS);
      Injector injector = new Injector(cluster, random);
      try (Workload workload = new Workload(cluster, injector, tally)) {
        run(workload, injector, schedule);
      }
    }

    if (FAULTS >= Fault.DECK) {
      assertThat(tally.acknowledgedResends()).as("acknowledged resends").isPositive();
    }
  }

  private void run(Workload workload, Injector injector, List<Fault> schedule) {
    long start = System.nanoTime();
    workload.start(SEED, MAX_ROUNDS);
    try {
      for (int i = 1; i <= FAULTS; i++) {
        // Progress, not the clock, spaces the faults, so that a slow machine runs the same test.
        long due = Math.max((long) i * COMMITS / (FAULTS + 1), tally.acknowledged() + 10);
        waitFor("commit " + due, () -> tally.acknowledged() >= due, workload, start);
        Fault fault = schedule.get(i - 1);
        System.out.printf(
            "Fault %d of %d at %d s and commit %d of %d: %s%n",
            i, FAULTS, since(start).toSeconds(), tally.acknowledged(), COMMITS, fault);
        injector.inject(fault);
        tally.injected(fault);
      }
      waitFor("the last commit", () -> tally.acknowledged() >= COMMITS, workload, start);
      waitFor("every action from both versions", tally::coversEveryAction, workload, start);
      waitFor(
          "rebase, group commit and every maintenance task",
          tally::coversEveryFeature,
          workload,
          start);
    } finally {
      // A violation explains more than the failure that it may have caused.
      List<Violation> violations = workload.finish();
      System.out.printf("Seed: %d%n%s", SEED, tally.summary(since(start), violations.size()));
      assertThat(violations).as("violations with seed %d", SEED).isEmpty();
    }
  }

  private static void waitFor(String what, Callable<Boolean> done, Workload workload, long start) {
    assertThat(since(start)).as("the run's time").isLessThan(MAX_TIME);
    await(what)
        .atMost(MAX_TIME.minus(since(start)))
        .pollInterval(Duration.ofMillis(20))
        .failFast("The workload has stopped before " + what, workload::hasFailed)
        .until(done);
  }

  private static Duration since(long start) {
    return Duration.ofNanos(System.nanoTime() - start);
  }
}
