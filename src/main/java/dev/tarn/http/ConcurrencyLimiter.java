package dev.tarn.http;

import com.google.common.collect.Iterables;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * Shares out the server's threads. A request runs in a lane, such as the commits to one table, and
 * a lane lies in a group, such as one catalog's writes. The requests that may not run yet wait
 * without a thread.
 *
 * <p>A group keeps its last slots for lanes that have none, and the server keeps its last for
 * groups that have few. So whatever is stuck, there is room left for what is not.
 */
final class ConcurrencyLimiter {
  /** Also the most appends that can meet in one commit. */
  private static final int LANE_SLOTS = 64;

  private static final int GROUP_SLOTS = 128;
  private static final int GROUP_CROWDED_AT = 96;

  static final int SERVER_SLOTS = 960;
  private static final int SERVER_CROWDED_AT = 384;
  private static final int GROUP_SLOTS_WHEN_CROWDED = 8;

  private static final int MAX_WAITING_IN_LANE = 2048;
  private static final Duration MAX_WAIT = Duration.ofSeconds(10);
  private static final CompletableFuture<Boolean> AT_ONCE = CompletableFuture.completedFuture(true);

  /**
   * A request's place in a lane.
   *
   * @param admitted true once it may run, after which it must {@link #leave}. False if the queue is
   *     full or the wait too long; completing it with false gives the place up.
   */
  record Turn(Lane lane, CompletableFuture<Boolean> admitted) {}

  private static final class Group {
    final String name;
    final Map<String, Lane> lanes = new HashMap<>();

    /** The lanes in which requests wait, which are served in rotation. */
    final Set<Lane> queued = new LinkedHashSet<>();

    int running;

    Group(String name) {
      this.name = name;
    }
  }

  /** Lasts while it has requests. */
  static final class Lane {
    private final Group group;
    private final String name;
    private final Set<CompletableFuture<Boolean>> waiting = new LinkedHashSet<>();
    private int running;

    private Lane(Group group, String name) {
      this.group = group;
      this.name = name;
    }
  }

  private final Map<String, Group> groups = new HashMap<>();
  private int running;

  synchronized Turn enter(String groupName, String laneName) {
    Group group = groups.computeIfAbsent(groupName, Group::new);
    Lane lane = group.lanes.computeIfAbsent(laneName, name -> new Lane(group, name));
    if (lane.waiting.isEmpty() && hasRoom(group) && hasRoom(lane)) {
      count(lane, 1);
      return new Turn(lane, AT_ONCE);
    }
    // Only a request that leaves a group lets another in, so an empty group has nobody to wait for.
    if (group.running == 0 || lane.waiting.size() >= MAX_WAITING_IN_LANE) {
      dropIfIdle(lane);
      return new Turn(lane, CompletableFuture.completedFuture(false));
    }
    var admitted =
        new CompletableFuture<Boolean>()
            .completeOnTimeout(false, MAX_WAIT.toMillis(), TimeUnit.MILLISECONDS);
    lane.waiting.add(admitted);
    group.queued.add(lane);
    var unused = admitted.thenRun(() -> dequeue(lane, admitted));
    return new Turn(lane, admitted);
  }

  synchronized void leave(Turn turn) {
    Group group = turn.lane().group;
    count(turn.lane(), -1);
    while (!group.queued.isEmpty() && hasRoom(group)) {
      Lane next = Iterables.find(group.queued, ConcurrencyLimiter::hasRoom, null);
      if (next == null) {
        break;
      }
      group.queued.remove(next);
      group.queued.add(next);
      CompletableFuture<Boolean> first = next.waiting.iterator().next();
      count(next, 1);
      dequeue(next, first);
      if (!first.complete(true)) {
        count(next, -1);
        dropIfIdle(next);
      }
    }
    dropIfIdle(turn.lane());
  }

  private boolean hasRoom(Group group) {
    return running < SERVER_SLOTS
        && group.running < (running < SERVER_CROWDED_AT ? GROUP_SLOTS : GROUP_SLOTS_WHEN_CROWDED);
  }

  private static boolean hasRoom(Lane lane) {
    return lane.running < (lane.group.running < GROUP_CROWDED_AT ? LANE_SLOTS : 1);
  }

  private void count(Lane lane, int change) {
    lane.running += change;
    lane.group.running += change;
    running += change;
  }

  @SuppressWarnings("CollectionUndefinedEquality") // A request is equal only to itself.
  private synchronized void dequeue(Lane lane, CompletableFuture<Boolean> request) {
    if (lane.waiting.remove(request) && lane.waiting.isEmpty()) {
      lane.group.queued.remove(lane);
      dropIfIdle(lane);
    }
  }

  private void dropIfIdle(Lane lane) {
    if (lane.running == 0 && lane.waiting.isEmpty()) {
      lane.group.lanes.remove(lane.name, lane);
      if (lane.group.lanes.isEmpty()) {
        groups.remove(lane.group.name, lane.group);
      }
    }
  }
}
