package dev.tarn.maintenance;

import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** One kind of work on a table. It does what is due, and is safe to run twice. */
public interface Task {
  /** Its name in replies and in the list of runs, such as {@code EXPIRE_SNAPSHOTS}. */
  String name();

  Result run(MaintainedTable table, boolean dryRun);

  /**
   * How long to leave it out of background runs. By default its overhead takes a twentieth of the
   * time.
   */
  default Duration pauseAfter(MaintainedTable table, Duration took) {
    return took.multipliedBy(20);
  }

  /**
   * What a run did, or would do.
   *
   * @param count of the snapshots or files that it dealt with; 0 if nothing was due
   * @param bytes of storage that it freed
   * @param nextDue when it has work again even if the table does not change; null for never
   */
  record Result(long count, long bytes, String summary, @Nullable Instant nextDue) {
    public static final Result NOTHING = idle(null);

    public static Result idle(@Nullable Instant nextDue) {
      return new Result(0, 0, "", nextDue);
    }
  }
}
