package dev.tarn.faults.check;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * All that happened to a few tables, from creation to drop. Times are from one monotonic clock.
 *
 * @param undropped the tables that were still there after their drops
 * @param logs each table's rows in the change log, in the log's order
 */
public record History(
    List<Commit> commits,
    List<Load> loads,
    List<Inspection> inspections,
    Set<String> undropped,
    Map<String, List<Logged>> logs) {

  /**
   * One call of a client.
   *
   * @param mark the unique word that it leaves in its tables; for an expiry, that of the snapshot
   *     which it removes
   * @param writer the member that the client signed in as
   * @param blindResends how often it was sent again in a form that Tarn cannot tell from a new
   *     request
   */
  public record Commit(
      Action action,
      String mark,
      List<String> tables,
      Outcome outcome,
      long start,
      long end,
      String writer,
      int blindResends) {}

  /**
   * What one load showed.
   *
   * @param marks those in the table's name, properties and tags
   * @param snapshots the marks of its snapshots
   * @param sequence its last sequence number
   */
  public record Load(
      String table,
      List<String> marks,
      List<String> snapshots,
      long sequence,
      long start,
      long end) {}

  /**
   * A table after its last commit, as a third server and the bucket have it.
   *
   * @param maintained whether Tarn expires its snapshots
   * @param dataFiles those of the current snapshot
   * @param unreadable why a pointer's metadata file could not be read
   * @param missingFiles those that its metadata reaches
   * @param missingRetired those that a retired snapshot reaches
   */
  public record Inspection(
      Load load,
      boolean maintained,
      List<DataFile> dataFiles,
      List<String> unreadable,
      List<String> missingFiles,
      List<MissingRetired> missingRetired) {}

  /** A data file, and the sequence number at which it joined its table. */
  public record DataFile(String mark, long sequence) {}

  /** A file of a retired snapshot, which was found to be gone at the time {@code missed}. */
  public record MissingRetired(String file, Instant keptUntil, Instant missed) {}

  /**
   * A row of the change log.
   *
   * @param previous the metadata file that a commit replaced
   * @param snapshots the ids of those that it added
   */
  public record Logged(
      String writer, String action, String previous, String pointer, List<Long> snapshots) {
    public static final String COMMIT = "COMMIT";

    /** Whether it is an append that went into the metadata file of the one before it. */
    public boolean sharesFile() {
      return action.equals(COMMIT) && previous.equals(pointer);
    }
  }
}
