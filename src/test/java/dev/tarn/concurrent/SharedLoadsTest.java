package dev.tarn.concurrent;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.github.benmanes.caffeine.cache.Caffeine;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class SharedLoadsTest {
  private final SharedLoads<String, String> cache =
      new SharedLoads<>(Caffeine.newBuilder().maximumSize(10).buildAsync());
  private final CompletableFuture<String> slow = new CompletableFuture<>();

  private CompletableFuture<String> getUntilItWaits(String key, Function<String, String> load) {
    CompletableFuture<String> result = new CompletableFuture<>();
    Thread thread =
        new Thread(
            () -> {
              var unused = result.completeAsync(() -> cache.get(key, load), Runnable::run);
            });
    thread.start();
    await().until(() -> thread.getState() == Thread.State.WAITING);
    return result;
  }

  @Test
  void aLoadHoldsUpNoKeyWithTheSameHash() {
    var waiting = getUntilItWaits("Aa", key -> slow.join());

    assertThat(cache.get("BB", key -> "other")).isEqualTo("other");
    slow.complete("slow");
    assertThat(waiting.join()).isEqualTo("slow");
    assertThat(cache.get("Aa", key -> "again")).isEqualTo("slow");
  }

  @Test
  void waitersShareAFailureThatIsNotKept() {
    var loader = getUntilItWaits("key", key -> Threads.join(slow));
    var waiter = getUntilItWaits("key", key -> "its own");
    RuntimeException outage = new IllegalStateException();

    slow.completeExceptionally(outage);

    assertThat(loader.handle((value, e) -> e.getCause()).join()).isSameAs(outage);
    assertThat(waiter.handle((value, e) -> e.getCause()).join()).isSameAs(outage);
    assertThat(cache.get("key", key -> "later")).isEqualTo("later");
  }

  @Test
  void aLoadThatBeganBeforeARevocationServesNobodyAfterIt() {
    var early = getUntilItWaits("key", key -> slow.join());

    cache.loaded().invalidateAll();
    assertThat(cache.get("key", key -> "revoked")).isEqualTo("revoked");
    slow.complete("granted");
    early.join();

    assertThat(cache.get("key", key -> "again")).isEqualTo("revoked");
  }
}
