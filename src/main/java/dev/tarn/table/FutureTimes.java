package dev.tarn.table;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import org.apache.iceberg.util.JsonUtil;

/**
 * Mends table metadata that was written while a clock was ahead. Iceberg, in Tarn and in engines,
 * refuses a new version that is dated over a minute before the last, so nobody could commit until
 * that time had come.
 */
final class FutureTimes {
  /** Half of what Iceberg tolerates; the rest is for the engine's own clock. */
  static final long TOLERATED_MILLIS = 30_000;

  private static final String LAST_UPDATED = "last-updated-ms";

  private FutureTimes() {}

  /**
   * Reads no further than the field, which writers put near the start. A view has none, and gives
   * 0.
   */
  static long lastUpdated(byte[] json) {
    try (JsonParser parser = JsonUtil.factory().createParser(json)) {
      parser.nextToken();
      while (parser.nextToken() == JsonToken.FIELD_NAME) {
        if (parser.currentName().equals(LAST_UPDATED)) {
          return parser.nextLongValue(0);
        }
        parser.nextToken();
        parser.skipChildren();
      }
      return 0;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Moves the times that Iceberg compares back to now. Snapshots keep their own. */
  static byte[] clamp(byte[] json, long now) {
    try {
      JsonNode table = JsonUtil.mapper().readTree(json);
      clamp(table, LAST_UPDATED, now);
      for (String log : List.of("snapshot-log", "metadata-log")) {
        table.path(log).forEach(entry -> clamp(entry, "timestamp-ms", now));
      }
      return JsonUtil.mapper().writeValueAsBytes(table);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void clamp(JsonNode object, String field, long now) {
    ((ObjectNode) object).put(field, Math.min(object.path(field).asLong(), now));
  }
}
