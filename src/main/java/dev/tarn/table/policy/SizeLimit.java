package dev.tarn.table.policy;

import dev.tarn.catalog.Entry;
import dev.tarn.catalog.Kind;
import dev.tarn.change.Pointer;
import dev.tarn.table.TableManagement;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.exceptions.BadRequestException;

/** The limit on metadata.json, and the commits that may pass it in order to get back under it. */
public final class SizeLimit {
  private static final Set<String> EXPIRY_SETTINGS =
      Set.of(
          TableProperties.MAX_SNAPSHOT_AGE_MS,
          TableProperties.MIN_SNAPSHOTS_TO_KEEP,
          TableProperties.MAX_REF_AGE_MS,
          TableProperties.GC_ENABLED,
          TableManagement.ENABLED);

  /** Longer than any number, so that an expiry setting cannot carry bulk past the limit. */
  private static final int MAX_SETTING_LENGTH = 32;

  private static final Set<Class<? extends MetadataUpdate>> REMOVALS =
      Set.of(
          MetadataUpdate.RemoveSnapshots.class,
          MetadataUpdate.RemoveSnapshotRef.class,
          MetadataUpdate.RemoveProperties.class,
          MetadataUpdate.RemoveStatistics.class,
          MetadataUpdate.RemovePartitionStatistics.class,
          MetadataUpdate.RemoveSchemas.class,
          MetadataUpdate.RemovePartitionSpecs.class,
          MetadataUpdate.RemoveEncryptionKey.class);

  private static final String SWITCH =
      "To have Tarn make room, set the table property '"
          + TableManagement.ENABLED
          + "' = 'true', or run 'tarn tables set-maintenance'. ";

  private SizeLimit() {}

  /**
   * Refuses a next metadata file that is too large.
   *
   * @param wayOut what takes the room and how to free it; worked out only for a refusal
   */
  public static void check(
      Entry entry, int bytes, List<MetadataUpdate> updates, Supplier<String> wayOut) {
    int limit = entry.catalog().settings().maxMetadataBytes();
    Pointer before = entry.committed();
    boolean repairs =
        before != null && (bytes < before.bytes() || updates.stream().allMatch(SizeLimit::repairs));
    if (bytes > limit && !repairs) {
      throw new BadRequestException(
          "%s",
          String.format(
              Locale.ROOT,
              "Cannot commit to %s: metadata.json would be %,d bytes, over the limit of %,d. %sAn"
                  + " administrator can raise the catalog's max-metadata-bytes. %s",
              entry.name(),
              bytes,
              limit,
              canBeMaintained(entry) ? SWITCH : "",
              wayOut.get()));
    }
  }

  private static boolean canBeMaintained(Entry entry) {
    return entry.kind() == Kind.TABLE
        && entry.committed() != null
        && !entry.flags().maintained()
        && !entry.catalog().settings().actsAsCaller();
  }

  private static boolean repairs(MetadataUpdate update) {
    return REMOVALS.contains(update.getClass())
        || (update instanceof MetadataUpdate.SetProperties set
            && EXPIRY_SETTINGS.containsAll(set.updated().keySet())
            && set.updated().values().stream()
                .allMatch(value -> value.length() <= MAX_SETTING_LENGTH));
  }
}
