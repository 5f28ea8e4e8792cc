package dev.tarn.maintenance;

import java.time.Duration;
import java.time.Instant;

/**
 * A run of a task that did something or failed, or in a dry run would do something.
 *
 * @param count of the snapshots or files that it dealt with
 * @param bytes of storage that it freed
 * @param error empty unless it failed
 */
public record Run(
    String task,
    Instant startTime,
    Instant endTime,
    long count,
    long bytes,
    String summary,
    String error) {
  /**
   * Roughly the time that it would have taken with little to do. A pause that grew with the whole
   * time would leave a busy table a larger backlog after every run.
   */
  Duration overhead() {
    return Duration.between(startTime, endTime).multipliedBy(100).dividedBy(100 + count);
  }
}
