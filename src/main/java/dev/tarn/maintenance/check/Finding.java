package dev.tarn.maintenance.check;

import java.util.UUID;

/**
 * The result of comparing one table or view with storage.
 *
 * @param name its namespace's levels and its own name, joined by dots
 * @param sound false while it takes no commit, purge or write token, after a restore or a hard
 *     failover
 */
public record Finding(
    UUID id, String resource, String name, State state, boolean sound, String detail) {
  /** What storage holds for a pointer. */
  public enum State {
    OK,
    /**
     * The file is intact, but there is a later one: from after a backup, or from a failed commit.
     */
    MOVED_ON,
    MISSING,
    OVERWRITTEN,
    UNREADABLE
  }
}
