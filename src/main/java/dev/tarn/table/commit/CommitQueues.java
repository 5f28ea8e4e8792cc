package dev.tarn.table.commit;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.tarn.catalog.EntryName;
import dev.tarn.db.OverloadedException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

/** Lines up this process's commits to each name, so that they do not waste each other's writes. */
final class CommitQueues {
  private static final Duration MAX_WAIT = Duration.ofSeconds(30);

  /** Every commit joins its queues in this order, so that none deadlocks with another. */
  private static final Comparator<EntryName> ORDER =
      Comparator.comparing((EntryName name) -> name.namespace().joined())
          .thenComparing(EntryName::name);

  /** A commit's place at the head of its queues. */
  record Turn(List<Lock> held) implements AutoCloseable {
    @Override
    public void close() {
      held.forEach(Lock::unlock);
    }
  }

  private final LoadingCache<EntryName, Lock> queues =
      Caffeine.newBuilder().weakValues().build(name -> new ReentrantLock(true));

  Turn awaitTurn(List<EntryName> names) {
    Turn turn = new Turn(new ArrayList<>());
    for (EntryName name : names.stream().sorted(ORDER).toList()) {
      Lock queue = queues.get(name);
      if (!Uninterruptibles.tryLockUninterruptibly(queue, MAX_WAIT)) {
        turn.close();
        throw new OverloadedException("Too many commits to " + name + " are waiting.");
      }
      turn.held().add(queue);
    }
    return turn;
  }
}
