package dev.tarn.http;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/**
 * Bounds the memory of the requests that wait without a thread: for the rest of their body, for
 * their turn, or for the client to read the reply. When it is full, the caller who holds most loses
 * the request that has waited longest. So nobody waits for room, and no caller can take it all.
 */
@SuppressWarnings({"ArrayRecordComponent", "ArrayAsKeyOfSetOrMap"}) // Compared by identity.
final class Backlog {
  /** About what Jetty and Tarn keep for any request. */
  private static final int REQUEST_BYTES = 8 << 10;

  private static final class Account {
    final Set<Waiting> waiting = new LinkedHashSet<>();
    long bytes;
  }

  private record Waiting(
      CompletableFuture<?> until, String caller, long bytes, byte[] shared, Runnable giveUp) {}

  private final long maxBytes;
  private final Map<String, Account> accounts = new HashMap<>();

  private final Multiset<byte[]> sharedArrays = HashMultiset.create();

  private long bytes;

  Backlog(long maxBytes) {
    this.maxBytes = maxBytes;
  }

  /**
   * Counts a request until its wait ends.
   *
   * @param shared what other requests may hold too, such as a cached file, which counts only once
   * @param giveUp ends the wait early
   */
  void hold(
      CompletableFuture<?> until, String caller, long ownBytes, byte[] shared, Runnable giveUp) {
    if (until.isDone()) {
      return;
    }
    Waiting request = new Waiting(until, caller, REQUEST_BYTES + ownBytes, shared, giveUp);
    List<Waiting> evicted = add(request);
    var unused = until.whenComplete((result, failure) -> remove(request));
    evicted.stream().filter(each -> !each.until().isDone()).forEach(each -> each.giveUp().run());
  }

  private synchronized List<Waiting> add(Waiting request) {
    Account own = accounts.computeIfAbsent(request.caller(), caller -> new Account());
    own.waiting.add(request);
    own.bytes += request.bytes() + request.shared().length;
    bytes +=
        request.bytes()
            + (sharedArrays.add(request.shared(), 1) == 0 ? request.shared().length : 0);
    List<Waiting> evicted = new ArrayList<>();
    // A request is never refused for its own size, or a large table could not be loaded at all.
    while (bytes - request.bytes() - request.shared().length > maxBytes) {
      Account largest =
          Collections.max(accounts.values(), Comparator.comparingLong(account -> account.bytes));
      Waiting oldest = largest.waiting.iterator().next();
      remove(oldest);
      evicted.add(oldest);
    }
    return evicted;
  }

  private synchronized void remove(Waiting request) {
    Account own = accounts.get(request.caller());
    if (own == null || !own.waiting.remove(request)) {
      return;
    }
    own.bytes -= request.bytes() + request.shared().length;
    bytes -=
        request.bytes()
            + (sharedArrays.remove(request.shared(), 1) == 1 ? request.shared().length : 0);
    if (own.waiting.isEmpty()) {
      accounts.remove(request.caller());
    }
  }
}
