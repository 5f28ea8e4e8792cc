package dev.tarn.table.commit;

import dev.tarn.catalog.Entry;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.TableMetadata;

/**
 * Asked when a commit would take a table past the size limit. Maintenance, above this package,
 * answers.
 */
public interface Headroom {
  /**
   * What to take out of the table in the same commit.
   *
   * @param retired the snapshots that the updates remove, each with the time until which its files
   *     must stay
   */
  record Room(List<MetadataUpdate> updates, Map<Long, Instant> retired) {
    public static final Room NONE = new Room(List.of(), Map.of());

    TableMetadata applyTo(TableMetadata table) {
      if (updates.isEmpty()) {
        return table;
      }
      TableMetadata.Builder builder = TableMetadata.buildFrom(table);
      updates.forEach(update -> update.applyTo(builder));
      return builder.build();
    }
  }

  Room make(Entry table, TableMetadata base, TableMetadata next, int bytes);
}
