package dev.tarn.jobs;

import java.util.UUID;

/**
 * A piece of background work. The queue holds it once, however often it is requested.
 *
 * @param kind names its handler
 * @param subject what it works on, such as a table
 */
public record Job(String kind, UUID catalog, UUID subject) {
  private static final UUID NONE = new UUID(0, 0);

  /** Work for the whole deployment. */
  public static Job global(String kind) {
    return new Job(kind, NONE, NONE);
  }
}
