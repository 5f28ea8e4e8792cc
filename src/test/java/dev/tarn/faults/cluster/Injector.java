package dev.tarn.faults.cluster;

import static com.google.common.util.concurrent.Uninterruptibles.sleepUninterruptibly;
import static dev.tarn.testing.Deployment.GOOGLE;
import static dev.tarn.testing.google.FakeGoogle.Service.STORAGE;
import static org.awaitility.Awaitility.await;

import dev.tarn.faults.check.Action;
import dev.tarn.testing.PostgresProxy;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;

/** Causes faults. Each returns once it has struck work in flight, and fails if it never does. */
public final class Injector {
  private static final int CUTS_PER_FAULT = 3;
  private static final List<Action> OTHER_WRITES =
      List.of(Action.values()).stream()
          .filter(action -> action != Action.APPEND && action.isCommit())
          .toList();

  private record Trap(boolean oldClient, Action action) {}

  private final Map<Trap, Fault> traps = new ConcurrentHashMap<>();
  private final Cluster cluster;
  private final Random random;

  public Injector(Cluster cluster, Random random) {
    this.cluster = cluster;
    this.random = random;
  }

  /** The fault, if any, that is waiting for such a reply. It strikes once. */
  public Optional<Fault> spring(boolean oldClient, Action action) {
    return Optional.ofNullable(traps.remove(new Trap(oldClient, action)));
  }

  public void inject(Fault fault) {
    switch (fault) {
      case KILL_TARN -> cluster.killAndRestartTarn(random.nextInt(2));
      case KILL_POSTGRES -> cluster.killAndRestartPostgres();
      case CUT_BEFORE_COMMIT -> cut(PostgresProxy.Fault.LOSE_COMMIT);
      case CUT_AFTER_COMMIT -> cut(PostgresProxy.Fault.LOSE_ANSWER);
      case CUT_AFTER_COMMIT_AND_STAY_DOWN -> cutAndStayDown();
      case DROP_REPLY, REPLY_503, REPLY_504 -> withholdReplies(fault);
      case FAIL_STORAGE -> upsetStorage(() -> GOOGLE.fail(STORAGE, 503));
      case DELAY_STORAGE ->
          upsetStorage(() -> GOOGLE.setStorageLatency(Duration.ofMillis(random.nextInt(50, 400))));
    }
  }

  private void cut(PostgresProxy.Fault how) {
    PostgresProxy link = cluster.databaseLink();
    for (int i = 0; i < CUTS_PER_FAULT; i++) {
      link.onNextCommit(how);
      waitFor("a COMMIT", () -> !link.faultIsPending());
    }
  }

  /** Tarn then cannot read back whether the commit was applied. */
  private void cutAndStayDown() {
    PostgresProxy link = cluster.databaseLink();
    link.onNextCommit(PostgresProxy.Fault.LOSE_ANSWER_AND_GO_DOWN);
    waitFor("a COMMIT", link::isDown);
    sleepUninterruptibly(Duration.ofMillis(random.nextInt(100, 400)));
    link.setDown(false);
  }

  /** For each version: an append's reply now, and another action's whenever that comes. */
  private void withholdReplies(Fault fault) {
    for (boolean oldClient : List.of(true, false)) {
      traps.put(new Trap(oldClient, Action.APPEND), fault);
      traps.put(new Trap(oldClient, OTHER_WRITES.get(random.nextInt(OTHER_WRITES.size()))), fault);
    }
    waitFor(
        "an append",
        () -> traps.keySet().stream().noneMatch(trap -> trap.action() == Action.APPEND));
  }

  /** Some spells end within Tarn's own retries, and some outlast them. */
  private void upsetStorage(Runnable upset) {
    try {
      upset.run();
      long before = GOOGLE.count(STORAGE);
      sleepUninterruptibly(Duration.ofMillis(random.nextInt(300, 1500)));
      waitFor("a storage call", () -> GOOGLE.count(STORAGE) > before);
    } finally {
      GOOGLE.reset();
    }
  }

  private static void waitFor(String what, Callable<Boolean> struck) {
    await(what).atMost(Duration.ofSeconds(60)).pollInterval(Duration.ofMillis(20)).until(struck);
  }
}
