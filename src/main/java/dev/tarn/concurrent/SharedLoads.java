package dev.tarn.concurrent;

import com.github.benmanes.caffeine.cache.AsyncCache;
import com.github.benmanes.caffeine.cache.Cache;
import com.google.common.base.Throwables;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A cache for values that take a network call to load. Caffeine's own {@code get} loads under a
 * lock that other keys share, and after a failure lets each waiter try in turn. Here a load holds
 * no lock, and all who wait for it get its value or its failure.
 */
public final class SharedLoads<K, V> {
  /** A failed load completes without a value, because Caffeine logs every failed future. */
  private static final class Load<V> extends CompletableFuture<@Nullable V> {
    volatile @Nullable Throwable failure;
  }

  private final AsyncCache<K, V> cache;

  public SharedLoads(AsyncCache<K, V> cache) {
    this.cache = cache;
  }

  /** The first caller loads, on its own thread. A failure is not kept. */
  @SuppressWarnings("NullAway") // A load that has no value has a failure.
  public V get(K key, Function<K, V> loader) {
    CompletableFuture<V> found = cache.getIfPresent(key);
    if (found == null) {
      Load<V> own = new Load<>();
      found = cache.asMap().putIfAbsent(key, own);
      if (found == null) {
        found = own;
        try {
          own.complete(loader.apply(key));
        } catch (Throwable failure) {
          own.failure = failure;
          cache.asMap().remove(key, own);
          own.complete(null);
        }
      }
    }
    V value = found.join();
    if (found instanceof Load<?> load && load.failure != null) {
      Throwables.throwIfUnchecked(load.failure);
      throw new IllegalStateException(load.failure);
    }
    return value;
  }

  /** What has been loaded. Invalidating a key also disowns a load that is under way. */
  public Cache<K, V> loaded() {
    return cache.synchronous();
  }
}
