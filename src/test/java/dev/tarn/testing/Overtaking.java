package dev.tarn.testing;

import dev.tarn.testing.google.FakeGoogle;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Makes an engine's commit to a table on the Cloud Storage double stale, without relying on timing.
 */
public final class Overtaking {
  private Overtaking() {}

  /**
   * Holds the slow commit at its manifest list, for which it has chosen its parent, until the fast
   * one has landed.
   */
  public static void run(String tableLocation, Runnable slow, Runnable fast) {
    AtomicBoolean held = new AtomicBoolean();
    try (var unused =
        Deployment.GOOGLE.intercept(
            tableLocation + "/metadata/snap-",
            (method, file) -> {
              if (method.equals("POST") && !held.getAndSet(true)) {
                fast.run();
              }
              return FakeGoogle.Interceptor.PASS;
            })) {
      slow.run();
    }
  }
}
