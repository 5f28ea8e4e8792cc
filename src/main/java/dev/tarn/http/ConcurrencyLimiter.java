package dev.tarn.http;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * Limits how many requests run at once in each lane, such as one catalog's reads. The others wait
 * without holding a thread, so that a catalog whose bucket is slow cannot use up the server's
 * threads.
 */
final class ConcurrencyLimiter {
  private static final int MAX_RUNNING = 64;
  private static final int MAX_WAITING = 2048;
  private static final Duration MAX_WAIT = Duration.ofSeconds(10);
  private static final CompletableFuture<Boolean> AT_ONCE = CompletableFuture.completedFuture(true);

  private static final class Lane {
    int running;
    final Deque<CompletableFuture<Boolean>> waiting = new ArrayDeque<>();
  }

  private final Map<String, Lane> lanes = new HashMap<>();

  /**
   * Completes with true when the request may run, in which case it must call {@link #leave}
   * afterwards. Completes with false if the queue is full or the wait is too long.
   */
  synchronized CompletableFuture<Boolean> enter(String name) {
    Lane lane = lanes.computeIfAbsent(name, unused -> new Lane());
    if (lane.running < MAX_RUNNING) {
      lane.running++;
      return AT_ONCE;
    }
    // Drop the waiters that have timed out. They are the oldest, so they are at the front.
    while (!lane.waiting.isEmpty() && lane.waiting.peek().isDone()) {
      var unused = lane.waiting.remove();
    }
    if (lane.waiting.size() >= MAX_WAITING) {
      return CompletableFuture.completedFuture(false);
    }
    var turn =
        new CompletableFuture<Boolean>()
            .completeOnTimeout(false, MAX_WAIT.toMillis(), TimeUnit.MILLISECONDS);
    lane.waiting.add(turn);
    return turn;
  }

  synchronized void leave(String name) {
    Lane lane = requireNonNull(lanes.get(name));
    while (!lane.waiting.isEmpty()) {
      if (lane.waiting.remove().complete(true)) {
        return;
      }
    }
    if (--lane.running == 0) {
      lanes.remove(name);
    }
  }
}
