package dev.tarn.feed;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import dev.tarn.access.Caller;
import dev.tarn.change.ChangeLog;
import dev.tarn.concurrent.Threads;
import dev.tarn.db.Database;
import dev.tarn.db.OverloadedException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * Wakes this process's long polls. It looks at the log on behalf of them all, because LISTEN does
 * not work through PgBouncer, and only while one is waiting.
 */
public final class ChangeWatch implements AutoCloseable {
  /** How often the log is looked at, which is most of the delay from a commit to its event. */
  public static final Duration PAUSE = Duration.ofMillis(50);

  private static final int MAX_POLLS_PER_MEMBER = 1000;

  private record Poll(UUID catalog, long after, CompletableFuture<Boolean> signal) {}

  private final Database database;
  private final ChangeLog log;
  private final Set<Poll> polls = new HashSet<>();
  private final Multiset<String> members = HashMultiset.create();
  private volatile boolean closed;

  private final Object numbering = new Object();
  private long numberedAt = System.nanoTime();

  public ChangeWatch(Database database, ChangeLog log) {
    this.database = database;
    this.log = log;
  }

  public void start(Threads threads) {
    threads.every(PAUSE, "watch-changes", this::look);
  }

  /**
   * Brings all that has committed into the log. Callers who arrive together share one turn, so that
   * a crowd of followers takes one connection from the writers, not the whole pool.
   */
  public void number() {
    long asked = System.nanoTime();
    synchronized (numbering) {
      long now = System.nanoTime();
      if (numberedAt - asked <= 0) {
        log.number();
        numberedAt = now;
      }
    }
  }

  /** Completes when the catalog has a change past the position, time is up, or the server stops. */
  synchronized CompletableFuture<?> await(Caller caller, UUID catalog, long after, Duration limit) {
    if (closed) {
      return CompletableFuture.completedFuture(false);
    }
    if (members.count(caller.member()) >= MAX_POLLS_PER_MEMBER) {
      throw new OverloadedException("Too many of your requests are waiting for changes.");
    }
    Poll poll = new Poll(catalog, after, new CompletableFuture<>());
    polls.add(poll);
    members.add(caller.member());
    notifyAll();
    return poll.signal()
        .completeOnTimeout(false, limit.toNanos(), TimeUnit.NANOSECONDS)
        .thenRun(() -> forget(caller, poll));
  }

  private synchronized void forget(Caller caller, Poll poll) {
    polls.remove(poll);
    members.remove(caller.member());
  }

  private void look() {
    List<Poll> waiting = awaitPolls();
    if (waiting.isEmpty()) {
      return;
    }
    number();
    Set<UUID> catalogs = waiting.stream().map(Poll::catalog).collect(toSet());
    Map<UUID, Long> last = database.query(sql -> FeedDao.lastPositions(sql, catalogs));
    waiting.stream()
        .filter(poll -> last.getOrDefault(poll.catalog(), 0L) > poll.after())
        .forEach(poll -> poll.signal().complete(true));
  }

  /** Sleeps until a poll is waiting. Returns none if the server stops first. */
  private synchronized List<Poll> awaitPolls() {
    try {
      while (polls.isEmpty()) {
        wait();
      }
    } catch (InterruptedException stopping) {
      Thread.currentThread().interrupt();
    }
    return List.copyOf(polls);
  }

  boolean isClosed() {
    return closed;
  }

  /** Ends every wait, so that a server which is stopping need not sit them out. */
  @Override
  public synchronized void close() {
    closed = true;
    List.copyOf(polls).forEach(poll -> poll.signal().complete(false));
  }
}
