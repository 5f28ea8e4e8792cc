package dev.tarn.federation.client;

import dev.tarn.concurrent.Threads;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/** Lets callers who want the same thing at the same time share one attempt, and its failure. */
public final class SingleFlight<K, V> {
  private final Map<K, CompletableFuture<V>> running = new ConcurrentHashMap<>();

  public V run(K key, Supplier<V> work) {
    CompletableFuture<V> mine = new CompletableFuture<>();
    CompletableFuture<V> other = running.putIfAbsent(key, mine);
    if (other != null) {
      return Threads.join(other);
    }
    try {
      return Threads.join(mine.completeAsync(work, Runnable::run));
    } finally {
      running.remove(key);
    }
  }
}
