package dev.tarn.table.commit;

import dev.tarn.catalog.Entry;
import dev.tarn.catalog.EntryName;
import java.util.function.BiFunction;
import org.apache.iceberg.TableMetadata;

/**
 * A change of Tarn's own to one table, which Iceberg's updates cannot express.
 *
 * @param next makes the table's next metadata from its current one; it runs again if the commit
 *     loses a race
 */
public record TableEdit(EntryName name, BiFunction<Entry, TableMetadata, TableMetadata> next) {}
