package dev.tarn.maintenance.retention;

import java.time.Duration;
import org.apache.iceberg.exceptions.BadRequestException;

/**
 * A snapshot expires once it is not among a branch's newest, and stopped being a head longer ago
 * than {@code keepFor}. {@link Lifetimes} has the exceptions.
 */
public record RetentionPolicy(int keepSnapshots, Duration keepFor) {
  public RetentionPolicy {
    if (keepSnapshots < 1) {
      throw new BadRequestException(
          "Cannot keep %d snapshots: a table needs at least its current one.", keepSnapshots);
    }
  }
}
