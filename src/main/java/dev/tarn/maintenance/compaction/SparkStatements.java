package dev.tarn.maintenance.compaction;

import static dev.tarn.table.SparkSql.literal;

import dev.tarn.catalog.EntryName;
import dev.tarn.table.SparkSql;
import java.util.List;
import org.apache.iceberg.TableMetadata;

/** Compaction by Iceberg's Spark procedures. */
final class SparkStatements {
  static final String NAMING_RULE = "Spark takes ${ in a name for a variable.";

  private SparkStatements() {}

  /**
   * Leaves out {@code remove-dangling-deletes}, which looks at one partition at a time, although an
   * equality delete without a partition applies to all.
   *
   * @param catalog empty for the session's
   */
  static List<String> rewrite(
      String catalog, EntryName name, TableMetadata table, Plan.Batch batch) {
    String prefix = catalog.isEmpty() ? "" : SparkSql.quote(catalog) + ".";
    String target =
        "table => "
            + literal(prefix + SparkSql.identifier(name))
            + SparkFilter.of(table.schema(), batch.partitions())
                .map(filter -> ", where => " + literal(filter))
                .orElse("");
    String data =
        "CALL %ssystem.rewrite_data_files(%s%s, options => map('min-file-size-bytes', '%s', 'delete-file-threshold', '1'))"
            .formatted(
                prefix,
                target,
                table.sortOrder().isSorted() ? ", strategy => 'sort'" : "",
                batch.smallBelow());
    // Rewriting data files leaves their position deletes in the table.
    String deletes =
        "CALL %ssystem.rewrite_position_delete_files(%s, options => map('rewrite-all', 'true'))"
            .formatted(prefix, target);
    return batch.hasPositionDeletes() ? List.of(data, deletes) : List.of(data);
  }

  static boolean canSpell(EntryName table) {
    return !table.toString().contains("${");
  }
}
