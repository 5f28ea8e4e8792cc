package dev.tarn.maintenance.compaction;

import static java.util.Objects.requireNonNullElse;

import java.util.Arrays;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.FileContent;

/**
 * Counts a partition's files, data files first, and says whether compacting it is worth the cost.
 *
 * <p>Only files that no compaction has seen make a partition due, so each compaction ends what made
 * it due, even if the engine could not improve on the files.
 */
final class PartitionFiles {
  /** Spark's own least number of files for a rewrite. */
  private static final int MIN_FILES = 5;

  /**
   * The upper ends of the size classes of small files, as divisors of the target size. A class is
   * rewritten only for its own files' sake, so that five tiny files never cause the rewrite of a
   * large one.
   */
  private static final int[] SIZE_CLASSES = {512, 64, 8, 2};

  private final Partition partition;
  private final long targetSize;
  private final long sentThrough;
  private final long[] filesBySize = new long[SIZE_CLASSES.length];
  private final long[] bytesBySize = new long[SIZE_CLASSES.length];
  private long bytes;
  private long rows;
  private long oldestData = Long.MAX_VALUE;
  private long compactedThrough = -1;
  private long newSmallFiles;
  private int largestClass;
  private long deleteFiles;
  private long deletedRows;
  private boolean hasPositionDeletes;
  private boolean hasSentFiles;

  /** Files up to the sequence number {@code sentThrough} have been through Trino; -1 for none. */
  PartitionFiles(Partition partition, long targetSize, long sentThrough) {
    this.partition = partition;
    this.targetSize = targetSize;
    this.sentThrough = sentThrough;
  }

  /** Counts a data file only as something that deletes may apply to. */
  void addRows(ContentFile<?> file) {
    bytes += file.fileSizeInBytes();
    rows += file.recordCount();
    oldestData = Math.min(oldestData, sequenceNumber(file));
  }

  void addData(ContentFile<?> file) {
    addRows(file);
    long sequence = sequenceNumber(file);
    // A compaction gives its files the data sequence number of the snapshot that it read.
    boolean compacted = requireNonNullElse(file.fileSequenceNumber(), sequence) > sequence;
    if (compacted) {
      compactedThrough = Math.max(compactedThrough, sequence);
    }
    for (int size = 0; size < SIZE_CLASSES.length; size++) {
      if (file.fileSizeInBytes() < upperEnd(size)) {
        filesBySize[size]++;
        bytesBySize[size] += file.fileSizeInBytes();
        boolean isNew = !compacted && isUnsent(sequence);
        newSmallFiles += isNew ? 1 : 0;
        if (isNew || filesBySize[size] >= MIN_FILES) {
          largestClass = Math.max(largestClass, size);
        }
        return;
      }
    }
  }

  void addDelete(ContentFile<?> file) {
    long sequence = sequenceNumber(file);
    boolean byPosition = file.content() == FileContent.POSITION_DELETES;
    // Engines leave behind the equality deletes that match no file's bounds.
    boolean applies =
        byPosition ? sequence >= oldestData : sequence > Math.max(oldestData, compactedThrough);
    if (applies && isUnsent(sequence)) {
      deleteFiles++;
      deletedRows += file.recordCount();
      hasPositionDeletes |= byPosition;
    }
  }

  private boolean isUnsent(long sequence) {
    hasSentFiles |= sequence <= sentThrough;
    return sequence > sentThrough;
  }

  /** Whether it has files that would count if they had not been sent before. */
  boolean hasSentFiles() {
    return hasSentFiles;
  }

  /** Each delete file pays for rewriting an eighth of the target size. */
  boolean isDue() {
    return newSmallFiles >= MIN_FILES
        || (deleteFiles > 0 && (bytes / deleteFiles <= targetSize / 8 || deletedRows >= rows / 10));
  }

  Partition partition() {
    return partition;
  }

  /** Data files below this size are to be rewritten. */
  long smallBelow() {
    return upperEnd(largestClass);
  }

  long smallFiles() {
    return Arrays.stream(filesBySize, 0, largestClass + 1).sum();
  }

  long deleteFiles() {
    return deleteFiles;
  }

  boolean hasPositionDeletes() {
    return hasPositionDeletes;
  }

  long bytesToRewrite() {
    return deleteFiles > 0 ? bytes : Arrays.stream(bytesBySize, 0, largestClass + 1).sum();
  }

  private long upperEnd(int sizeClass) {
    return targetSize / SIZE_CLASSES[sizeClass];
  }

  private static long sequenceNumber(ContentFile<?> file) {
    return requireNonNullElse(file.dataSequenceNumber(), 0L);
  }
}
