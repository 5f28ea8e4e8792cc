package dev.tarn.http;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.tarn.db.OverloadedException;
import java.time.Duration;
import java.util.concurrent.Semaphore;

/**
 * Lets only a few large bodies be in memory at a time, since the work on one takes several times
 * its size. One catalog gets half of the budget, or one body, so that its hung bucket leaves room
 * for the others.
 */
final class ParsingBudget {
  private static final int KILOBYTES =
      (int) (Math.max(16 << 20, Runtime.getRuntime().maxMemory() / 12) >> 10);
  private static final Duration MAX_WAIT = Duration.ofSeconds(10);

  private static final Semaphore ALL = new Semaphore(KILOBYTES);
  private static final LoadingCache<String, Semaphore> GROUPS =
      Caffeine.newBuilder().weakValues().build(group -> new Semaphore(KILOBYTES / 2));

  record Share(Semaphore group, int ofGroup, int ofAll) {
    void release() {
      ALL.release(ofAll);
      group.release(ofGroup);
    }
  }

  private ParsingBudget() {}

  static Share take(String group, long bytes) {
    int kilobytes = (int) Math.min(bytes >> 10, KILOBYTES * 3L / 4);
    Share share = new Share(GROUPS.get(group), Math.min(kilobytes, KILOBYTES / 2), kilobytes);
    if (Uninterruptibles.tryAcquireUninterruptibly(share.group(), share.ofGroup(), MAX_WAIT)) {
      if (Uninterruptibles.tryAcquireUninterruptibly(ALL, share.ofAll(), MAX_WAIT)) {
        return share;
      }
      share.group().release(share.ofGroup());
    }
    throw new OverloadedException("The server is busy with other large requests.");
  }
}
