package dev.tarn.profile;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the manifests of a table's current snapshot say of its data.
 *
 * @param snapshotId null if nothing has been written
 * @param rows in data files, before delete files are applied
 * @param fileSizes from the smallest data file's bucket to the largest's
 * @param partitions null if no file is partitioned
 * @param notes a sentence for each reason that a figure is inexact
 */
@JsonInclude(JsonInclude.Include.ALWAYS)
public record Profile(
    @Nullable Long snapshotId,
    long rows,
    long dataFiles,
    long bytes,
    long deleteFiles,
    List<Column> columns,
    List<SizeBucket> fileSizes,
    @Nullable Partitions partitions,
    List<String> notes) {

  /**
   * A column, or a field inside one. A figure is null if the manifests do not give it.
   *
   * @param bytes on disk, compressed
   * @param exactBounds false if the minimum or maximum may not be the true one; a note says why
   */
  @JsonInclude(JsonInclude.Include.ALWAYS)
  public record Column(
      String name,
      String type,
      @Nullable Long nulls,
      @Nullable String min,
      @Nullable String max,
      @Nullable Long bytes,
      boolean exactNulls,
      boolean exactBounds) {}

  /** The data files of at least {@code fromBytes} and under {@code toBytes}. */
  public record SizeBucket(long fromBytes, long toBytes, long files) {}

  /**
   * How evenly the data is spread.
   *
   * @param largest the 20 largest, by bytes
   * @param skew the largest's bytes over the median's; 1 is even
   */
  public record Partitions(int count, long medianBytes, double skew, List<Partition> largest) {}

  /** One partition, named by its values, as in {@code day=2026-03-01/region=eu}. */
  public record Partition(String name, long rows, long files, long bytes) {}
}
