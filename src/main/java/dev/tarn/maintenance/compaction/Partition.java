package dev.tarn.maintenance.compaction;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.data.GenericRecord;

/**
 * One partition of one partition spec.
 *
 * @param key a hash that tells it from the table's other partitions
 * @param path as in a file's location, such as {@code day=2026-03-01/city=Oslo}
 */
record Partition(long key, PartitionSpec spec, StructLike values, String path) {
  /** Stands for every partition of every spec. */
  static final Partition WHOLE_TABLE =
      new Partition(
          0,
          PartitionSpec.unpartitioned(),
          GenericRecord.create(PartitionSpec.unpartitioned().partitionType()),
          "");

  static Partition of(PartitionSpec spec, StructLike values) {
    String path = spec.partitionToPath(values);
    Hasher key = Hashing.murmur3_128().newHasher().putInt(spec.specId()).putString(path, UTF_8);
    // The path is the same for NULL and for the string "null".
    for (int i = 0; i < spec.fields().size(); i++) {
      key.putBoolean(values.get(i, Object.class) == null);
    }
    return new Partition(key.hash().asLong(), spec, values, path);
  }

  boolean isWholeTable() {
    return key == WHOLE_TABLE.key;
  }
}
