package dev.tarn.db;

import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import org.apache.iceberg.exceptions.ServiceUnavailableException;
import org.jdbi.v3.core.JdbiException;
import org.jspecify.annotations.Nullable;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

/** Whether the database has room to write. */
public final class DiskSpace {
  /**
   * Postgres stops altogether if it cannot add a 16 MiB file to its log, so commits stop before.
   */
  private static final long RESERVE_BYTES = 24 << 20;

  private static final Duration REMEMBER_REFUSAL = Duration.ofSeconds(5);

  private volatile @Nullable Path folder;
  private volatile Instant refusedAt = Instant.EPOCH;

  /** Names the folder of the embedded Postgres, whose free space Tarn can see. */
  public void watch(Path embeddedFolder) {
    folder = embeddedFolder;
  }

  /** Fails if the embedded Postgres is about to run out of space. */
  public void requireRoom() {
    Path watched = folder;
    if (watched != null && watched.toFile().getUsableSpace() < RESERVE_BYTES) {
      throw new ServiceUnavailableException(
          "Cannot write: the disk of the server's data folder is full, with under %d MiB left. Free some space.",
          RESERVE_BYTES >> 20);
    }
  }

  /** Also fails if Postgres has just refused a write for lack of space. */
  public void requireReady() {
    requireRoom();
    if (refusedAt.plus(REMEMBER_REFUSAL).isAfter(Instant.now())) {
      throw full(null);
    }
  }

  /**
   * Reports a statement that Postgres rolled back for lack of space. A PANIC is not one: it may
   * have come after the commit was logged.
   */
  void explain(JdbiException failure) {
    ServerErrorMessage error =
        failure.getCause() instanceof PSQLException cause ? cause.getServerErrorMessage() : null;
    if (error != null
        && "53100".equals(error.getSQLState())
        && "ERROR".equals(error.getSeverity())) {
      refusedAt = Instant.now();
      throw full(failure);
    }
  }

  private static ServiceUnavailableException full(@Nullable JdbiException cause) {
    return new ServiceUnavailableException(
        cause, "Cannot write: the disk of the server's database is full. Free some space.");
  }
}
