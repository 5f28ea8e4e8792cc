package dev.tarn.db;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.tarn.concurrent.Threads;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Answers many waiting requests with one statement. It begins only after every request in it has
 * arrived, so each sees all that was committed before it was asked: nothing is ever stale.
 */
public final class Batcher<K, V> {
  private static final int MAX_KEYS = 100;

  /** How long a batch waits for the one before it, so that a stuck query blocks no later read. */
  private static final Duration MAX_WAIT = Duration.ofMillis(20);

  private final class Batch {
    final Set<K> keys = new HashSet<>();
    final CountDownLatch finished = new CountDownLatch(1);
    final CompletableFuture<Map<K, V>> result = new CompletableFuture<>();
  }

  private final Function<List<K>, Map<K, V>> query;
  private @Nullable Batch filling;
  private CountDownLatch previous = new CountDownLatch(0);

  public Batcher(Function<List<K>, Map<K, V>> query) {
    this.query = query;
  }

  public Optional<V> get(K key) {
    Batch batch;
    CountDownLatch runAfter = null;
    synchronized (this) {
      if (filling == null || filling.keys.size() == MAX_KEYS) {
        filling = new Batch();
        runAfter = previous;
        previous = filling.finished;
      }
      batch = filling;
      batch.keys.add(key);
    }
    // The thread that opened the batch runs its query.
    if (runAfter != null) {
      var unused = Uninterruptibles.awaitUninterruptibly(runAfter, MAX_WAIT);
      run(batch);
    }
    return Optional.ofNullable(Threads.join(batch.result).get(key));
  }

  private void run(Batch batch) {
    synchronized (this) {
      if (batch.equals(filling)) {
        filling = null;
      }
    }
    try {
      batch.result.complete(query.apply(List.copyOf(batch.keys)));
    } catch (RuntimeException | Error e) {
      batch.result.completeExceptionally(e);
    } finally {
      batch.finished.countDown();
    }
  }
}
