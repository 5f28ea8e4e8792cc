package dev.tarn.table.commit;

import dev.tarn.catalog.Entry;
import dev.tarn.http.Invalid;
import dev.tarn.table.TableManagement;
import java.util.HashMap;
import java.util.Map;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.jspecify.annotations.Nullable;

/** The properties that Tarn gives a table unless its writer has chosen otherwise. */
final class DefaultProperties {
  /**
   * Iceberg's client otherwise gives up after five tries, so a busy table would lose most commits.
   */
  private static final Map<String, String> PATIENT_RETRIES =
      Map.of(
          TableProperties.COMMIT_NUM_RETRIES,
          "20",
          TableProperties.COMMIT_MAX_RETRY_WAIT_MS,
          "2000");

  private DefaultProperties() {}

  static TableMetadata addTo(Entry table, @Nullable TableMetadata base, TableMetadata next) {
    Map<String, String> properties = next.properties();
    Map<String, String> added = new HashMap<>();
    if (base == null
        && properties.keySet().stream().noneMatch(key -> key.startsWith("commit.retry."))) {
      added.putAll(PATIENT_RETRIES);
    }
    // A snapshot that merged manifests cannot be rebased, so Tarn merges them, wherever it has an
    // identity to.
    if (TableManagement.rebases(properties)
        && (base == null || !TableManagement.rebases(base.properties()))
        && !properties.containsKey(TableProperties.MANIFEST_MERGE_ENABLED)
        && !table.catalog().settings().actsAsCaller()) {
      added.put(TableProperties.MANIFEST_MERGE_ENABLED, "false");
    }
    return added.isEmpty()
        ? next
        : Invalid.refuse(
            "commit to " + table.name(),
            () -> TableMetadata.buildFrom(next).setProperties(added).build());
  }
}
