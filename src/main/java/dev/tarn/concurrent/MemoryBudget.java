package dev.tarn.concurrent;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Semaphore;

/**
 * Lets only a few large things be in memory at a time. One owner, such as a catalog or a bucket,
 * gets at most three quarters, so that there is room for the others while its storage hangs.
 */
public final class MemoryBudget {
  /** Room that has been taken, until it is closed. */
  public record Share(Semaphore own, Semaphore all, int kilobytes) implements AutoCloseable {
    @Override
    public void close() {
      all.release(kilobytes);
      own.release(kilobytes);
    }
  }

  private final Duration maxWait;
  private final int kilobytesOfOne;
  private final Semaphore all;
  private final LoadingCache<String, Semaphore> owners;

  public MemoryBudget(long bytes, Duration maxWait) {
    this.maxWait = maxWait;
    this.kilobytesOfOne = (int) ((bytes / 4 * 3) >> 10);
    this.all = new Semaphore((int) (bytes >> 10));
    this.owners = Caffeine.newBuilder().weakValues().build(owner -> new Semaphore(kilobytesOfOne));
  }

  /** Empty if no room came free in time. What is larger than an owner's part takes all of that. */
  public Optional<Share> take(String owner, long bytes) {
    int kilobytes = (int) Math.max(0, Math.min(bytes >> 10, kilobytesOfOne));
    Semaphore own = owners.get(owner);
    if (Uninterruptibles.tryAcquireUninterruptibly(own, kilobytes, maxWait)) {
      if (Uninterruptibles.tryAcquireUninterruptibly(all, kilobytes, maxWait)) {
        return Optional.of(new Share(own, all, kilobytes));
      }
      own.release(kilobytes);
    }
    return Optional.empty();
  }
}
