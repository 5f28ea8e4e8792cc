package dev.tarn.table.policy;

import com.google.common.base.Ascii;
import com.google.common.primitives.Ints;
import dev.tarn.catalog.EntryName;
import dev.tarn.catalog.SecretProperties;
import dev.tarn.storage.Text;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.exceptions.BadRequestException;

/** What Tarn admits: format version 2, Parquet, and no property that redirects a client. */
public final class TablePolicy {
  public static final int FORMAT_VERSION = 2;

  private static final List<String> FORMAT_PROPERTIES =
      List.of(TableProperties.DEFAULT_FILE_FORMAT, TableProperties.DELETE_DEFAULT_FILE_FORMAT);

  private TablePolicy() {}

  public static void check(EntryName table, TableMetadata metadata) {
    checkVersion(table, Integer.toString(metadata.formatVersion()));
    checkProperties(table, metadata.properties());
  }

  public static void checkVersion(EntryName table, String version) {
    if (!version.strip().equals(Integer.toString(FORMAT_VERSION))) {
      throw new BadRequestException(
          "Cannot admit %s with format version %s: Tarn admits version 2 only. Set 'format-version'='2' or"
              + " leave it out; upgrade a version 1 table before you register it.",
          table, Ascii.truncate(version, 20, "..."));
    }
  }

  public static void checkProperties(EntryName table, Map<String, String> properties) {
    String version = properties.get(TableProperties.FORMAT_VERSION);
    if (version != null) {
      checkVersion(table, version);
    }
    for (String key : FORMAT_PROPERTIES) {
      String format = properties.getOrDefault(key, "parquet");
      if (!Ascii.equalsIgnoreCase(format, "parquet")) {
        throw new BadRequestException(
            "Cannot admit %s with %s=%s: Tarn admits Parquet files only. Set it to 'parquet', or leave it out.",
            table, key, Text.quote(format));
      }
    }
    // Every later commit reads this one, and would fail on it.
    String logSize = properties.getOrDefault(TableProperties.METADATA_PREVIOUS_VERSIONS_MAX, "0");
    if (Ints.tryParse(logSize) == null) {
      throw new BadRequestException(
          "Cannot admit %s with %s=%s. Set it to a whole number.",
          table, TableProperties.METADATA_PREVIOUS_VERSIONS_MAX, Text.quote(logSize));
    }
    for (String key : properties.keySet()) {
      if (SecretProperties.isStorageSetting(key)) {
        throw new BadRequestException(
            "Cannot admit %s with the property %s: it would set the storage host or credentials of"
                + " everyone who reads the table. Put it in your engine's catalog settings instead.",
            table, Text.quote(key));
      }
    }
  }
}
