package dev.tarn.table;

import static java.util.stream.Collectors.toSet;

import dev.tarn.catalog.Entry;
import java.util.List;
import java.util.function.Function;
import org.apache.iceberg.PartitionStatisticsFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.StatisticsFile;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.exceptions.BadRequestException;

/**
 * What may not be done to an imported table while its source still uses its files. Tarn deleting
 * nothing is not enough: an engine deletes files itself once its drop or expiry has been accepted.
 */
public final class Borrowing {
  private Borrowing() {}

  /** Spark's {@code DROP TABLE PURGE} arrives as a plain drop, so that is refused as well. */
  public static void checkDrop(Entry table) {
    if (table.flags().borrowed()) {
      throw refusal(table, "drop", " To remove it from Tarn and keep its files, unregister it.");
    }
  }

  public static void checkCommit(Entry table, TableMetadata base, TableMetadata next) {
    if (!table.flags().borrowed()) {
      return;
    }
    if (loses(base.snapshots(), next.snapshots(), Snapshot::snapshotId)) {
      throw refusal(table, "remove snapshots of", "");
    }
    if (loses(base.statisticsFiles(), next.statisticsFiles(), StatisticsFile::snapshotId)
        || loses(
            base.partitionStatisticsFiles(),
            next.partitionStatisticsFiles(),
            PartitionStatisticsFile::snapshotId)) {
      throw refusal(table, "remove statistics of", "");
    }
  }

  private static <T> boolean loses(List<T> before, List<T> after, Function<T, Long> snapshotId) {
    return !after.stream()
        .map(snapshotId)
        .collect(toSet())
        .containsAll(before.stream().map(snapshotId).toList());
  }

  private static BadRequestException refusal(Entry table, String verb, String otherWay) {
    return new BadRequestException(
        "Cannot %s %s: it is borrowed from the catalog that it was imported from, whose files would be deleted."
            + " Once nothing uses it there, run 'tarn import --take-over' or 'tarn tables take-over'.%s",
        verb, table.name(), otherWay);
  }
}
