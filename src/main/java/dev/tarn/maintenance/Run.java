package dev.tarn.maintenance;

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
    String error) {}
