package dev.tarn.storage;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.Expiry;
import dev.tarn.concurrent.SharedLoads;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;

/** Keeps tokens while they have enough life left, and mints each only once at a time. */
public final class TokenCache<K, T> {
  /**
   * How long to keep a token that is close to expiry when it arrives. Compute Engine hands out one
   * token until its last minutes, so there are times when no longer one can be had.
   */
  private static final Duration SHORT_TOKEN_REUSE = Duration.ofSeconds(10);

  private final SharedLoads<K, T> tokens;

  public TokenCache(Duration minimumLife, Function<T, Instant> expiry) {
    tokens =
        new SharedLoads<>(
            Caffeine.newBuilder()
                .initialCapacity(1024)
                .maximumSize(5_000)
                .expireAfter(
                    Expiry.creating((K key, T token) -> keepFor(expiry.apply(token), minimumLife)))
                .buildAsync());
  }

  public T get(K key, Supplier<T> mint) {
    return tokens.get(key, unused -> mint.get());
  }

  public void forget(K key) {
    tokens.loaded().invalidate(key);
  }

  private static Duration keepFor(Instant expiry, Duration minimumLife) {
    Duration life = Duration.between(Instant.now(), expiry);
    return life.compareTo(minimumLife) > 0
        ? life.minus(minimumLife)
        : Collections.min(List.of(SHORT_TOKEN_REUSE, life.dividedBy(10)));
  }
}
