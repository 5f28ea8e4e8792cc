package dev.tarn.maintenance.compaction;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/**
 * The partitions of a table's current snapshot that are due for compaction, worst first.
 *
 * @param sequenceNumber of that snapshot
 * @param stillSent the keys of the partitions that hold files which were sent to Trino before
 */
record Plan(long sequenceNumber, List<PartitionFiles> due, Set<Long> stillSent) {
  static final Plan NOTHING = new Plan(0, List.of(), Set.of());

  /** Half of the partitions that one of Trino's writers may have open by default. */
  static final int PARTITIONS_PER_STATEMENT = 50;

  private static final long BYTES_PER_STATEMENT = 10L << 30;

  /** The partitions that one statement rewrites, and commits at once. */
  record Batch(List<PartitionFiles> files) {
    List<Partition> partitions() {
      return files.stream().map(PartitionFiles::partition).toList();
    }

    long smallBelow() {
      return files.stream().mapToLong(PartitionFiles::smallBelow).max().orElseThrow();
    }

    boolean hasPositionDeletes() {
      return files.stream().anyMatch(PartitionFiles::hasPositionDeletes);
    }
  }

  /** A partition is never split, since an engine drops delete files only with a whole one. */
  static List<Batch> batches(List<PartitionFiles> partitions, int atMost) {
    List<Batch> batches = new ArrayList<>();
    for (int from = 0, to = 1; from < partitions.size(); from = to++) {
      long bytes = partitions.get(from).bytesToRewrite();
      while (to < partitions.size()
          && to - from < atMost
          && bytes + partitions.get(to).bytesToRewrite() <= BYTES_PER_STATEMENT) {
        bytes += partitions.get(to++).bytesToRewrite();
      }
      batches.add(new Batch(partitions.subList(from, to)));
    }
    return batches;
  }

  long files() {
    return due.stream().mapToLong(each -> each.smallFiles() + each.deleteFiles()).sum();
  }

  /** Has no partition values, since callers without the right to read data see it. */
  String summary() {
    return String.format(
        Locale.ROOT,
        "%,d small files and %,d delete files in %s",
        due.stream().mapToLong(PartitionFiles::smallFiles).sum(),
        due.stream().mapToLong(PartitionFiles::deleteFiles).sum(),
        due.size() > 1
            ? due.size() + " partitions"
            : due.get(0).partition().isWholeTable() ? "the table" : "1 partition");
  }
}
