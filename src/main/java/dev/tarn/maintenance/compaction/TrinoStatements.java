package dev.tarn.maintenance.compaction;

import static java.util.stream.Collectors.joining;

import dev.tarn.catalog.EntryName;
import java.util.List;
import java.util.Locale;

/** Compaction in the SQL of Trino 483. */
final class TrinoStatements {
  static final String NAMING_RULE =
      "Trino reads names in lower case, splits namespaces at dots, and takes no $ or @ in a table's name.";

  private TrinoStatements() {}

  /**
   * Trino refuses a predicate on a column unless every partition spec in use can enforce it, which
   * rules out buckets and evolved tables. It enforces one on {@code $partition} for any spec and
   * type, and still drops the delete files that it has applied.
   *
   * @param catalog empty for the session's
   */
  static String optimize(String catalog, EntryName table, Plan.Batch batch) {
    List<Partition> partitions = batch.partitions();
    return "ALTER TABLE "
        + name(catalog, table, "")
        + " EXECUTE optimize(file_size_threshold => '"
        + batch.smallBelow()
        + "B')"
        + (partitions.stream().anyMatch(Partition::isWholeTable)
            ? ""
            : partitions.stream()
                // A path is percent-encoded, so it holds no quote.
                .map(partition -> "'" + partition.path() + "'")
                .distinct()
                .collect(joining(", ", " WHERE \"$partition\" IN (", ")")));
  }

  /** Reads a table's property, or its {@code location}. The key is a constant of Tarn's. */
  static String property(String catalog, EntryName table, String key) {
    return "SELECT value FROM "
        + name(catalog, table, "$properties")
        + " WHERE key = '"
        + key
        + "'";
  }

  /** Whether Trino, as it is set up by default, takes the name to mean this table. */
  static boolean canSpell(EntryName table) {
    return table.toString().equals(table.toString().toLowerCase(Locale.ENGLISH))
        && table.name().matches("[^$@]+")
        && table.namespace().levels().stream()
            .allMatch(level -> level.matches("(?U)(?!\\s)[^.]+(?<!\\s)"));
  }

  private static String name(String catalog, EntryName table, String suffix) {
    return (catalog.isEmpty() ? "" : quote(catalog) + ".")
        + quote(String.join(".", table.namespace().levels()))
        + "."
        + quote(table.name() + suffix);
  }

  private static String quote(String name) {
    return '"' + name.replace("\"", "\"\"") + '"';
  }
}
