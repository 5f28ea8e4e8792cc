package dev.tarn.http;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.concurrent.MemoryBudget;
import dev.tarn.http.ConcurrencyLimiter.Turn;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** How threads and memory are shared out, at sizes that a test over HTTP could not reach. */
class FairSharesTest {
  private static final int MB = 1 << 20;

  private final ConcurrencyLimiter limiter = new ConcurrencyLimiter();
  private final Backlog backlog = new Backlog(10 * MB);

  private static boolean runs(Turn turn) {
    return turn.admitted().getNow(false);
  }

  private List<Turn> enter(int count, String group, String lane) {
    return Stream.generate(() -> limiter.enter(group, lane)).limit(count).toList();
  }

  @Test
  void oneTableRunsSixtyFourInOrderAndLeavesRoomForOthers() {
    List<Turn> busy = enter(150, "catalog", "busy");
    enter(150, "catalog", "busy too");

    assertThat(busy).filteredOn(FairSharesTest::runs).isEqualTo(busy.subList(0, 64));
    assertThat(IntStream.range(0, 32).mapToObj(i -> limiter.enter("catalog", "t" + i)))
        .allMatch(FairSharesTest::runs);
  }

  @Test
  void fiftyHungCatalogsLeaveRoomForAnother() {
    for (int i = 0; i < 50 * 150; i++) {
      limiter.enter("hung" + i / 150, "t" + i);
    }

    assertThat(enter(8, "sound", "t")).allMatch(FairSharesTest::runs);
  }

  @Test
  void noSlotIsLostOrLentTwiceAndNoWaiterIsForgotten() {
    Random random = new Random(1);
    List<Turn> running = new ArrayList<>();
    int[] waiting = {0};
    for (int step = 0; step < 20_000 || !running.isEmpty(); step++) {
      if (step < 20_000 && (running.isEmpty() || random.nextInt(3) > 0)) {
        int group = random.nextInt(step < 10_000 ? 4 : 200);
        Turn turn = limiter.enter("g" + group, "l" + random.nextInt(1 + group * group));
        waiting[0]++;
        Thread test = Thread.currentThread();
        var unused =
            turn.admitted()
                .thenAccept(
                    admitted -> {
                      // A waiter that is forgotten ends by its timer, on another thread.
                      waiting[0] -= Thread.currentThread().equals(test) ? 1 : 0;
                      if (admitted) {
                        running.add(turn);
                      }
                    });
        if (random.nextInt(10) == 0) {
          turn.admitted().complete(false);
        }
      } else {
        limiter.leave(running.remove(random.nextInt(running.size())));
      }
      assertThat(running.size()).isLessThanOrEqualTo(ConcurrencyLimiter.SERVER_SLOTS);
    }

    assertThat(waiting[0]).isZero();
    assertThat(enter(65, "g0", "l0")).filteredOn(FairSharesTest::runs).hasSize(64);
  }

  @Test
  void largeBodiesOnAHungBucketLeaveRoomForAnothersAndNoMore() {
    MemoryBudget budget = new MemoryBudget(16 * MB, Duration.ZERO);
    MemoryBudget.Share hung = budget.take("hung", 100 * MB).orElseThrow();

    assertThat(budget.take("hung", MB)).isEmpty();
    assertThat(budget.take("sound", 5 * MB)).isEmpty();
    assertThat(budget.take("sound", 4 * MB)).isPresent();
    hung.close();
    assertThat(budget.take("sound", 8 * MB)).isPresent();
  }

  private CompletableFuture<Void> hold(String caller, int ownBytes, byte[] shared) {
    CompletableFuture<Void> wait = new CompletableFuture<>();
    backlog.hold(wait, caller, ownBytes, shared, () -> wait.cancel(false));
    return wait;
  }

  @Test
  void theCallerWhoHoldsMostLosesTheirOldestRequests() {
    var modest = hold("modest", MB, Reply.Part.NOTHING);
    var greedy = Stream.generate(() -> hold("greedy", MB, Reply.Part.NOTHING)).limit(50).toList();

    assertThat(modest).isNotDone();
    assertThat(greedy.subList(0, 41)).allMatch(CompletableFuture::isCancelled);
    assertThat(greedy.subList(41, 50)).noneMatch(CompletableFuture::isDone);
  }

  @Test
  void aFileThatManyReadCountsOnceAndOnlyWhileTheyDo() {
    byte[] file = new byte[8 * MB];
    var readers = Stream.generate(() -> hold("fleet", 0, file)).limit(100).toList();
    assertThat(readers).noneMatch(CompletableFuture::isDone);

    readers.forEach(reader -> reader.complete(null));

    assertThat(Stream.generate(() -> hold("next", MB, Reply.Part.NOTHING)).limit(9).toList())
        .noneMatch(CompletableFuture::isDone);
  }
}
