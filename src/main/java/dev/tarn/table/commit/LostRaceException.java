package dev.tarn.table.commit;

import java.time.Duration;
import org.apache.iceberg.exceptions.CommitFailedException;

/**
 * A conflict whose answer is held back, so that its writer does not come back with the other
 * losers.
 */
public final class LostRaceException extends RuntimeException {
  private final CommitFailedException conflict;
  private final Duration hold;

  LostRaceException(CommitFailedException conflict, Duration hold) {
    super(conflict.getMessage(), conflict, false, false);
    this.conflict = conflict;
    this.hold = hold;
  }

  public CommitFailedException conflict() {
    return conflict;
  }

  public Duration hold() {
    return hold;
  }
}
